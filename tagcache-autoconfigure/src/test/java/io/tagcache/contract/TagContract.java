package io.tagcache.contract;

import static io.tagcache.EntryOptions.tags;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.tagcache.CacheTags;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache.ValueRetrievalException;

/** Tagging entries, and evicting them by tag. */
interface TagContract extends Subject {

    @Test
    default void evictingATagRemovesItsEntriesInEveryCacheAndNoOthers() {
        cache().put("put", 1, tags("news"));
        cache().get("loaded", tags("news", "sport"), () -> 2);
        otherCache().put("elsewhere", 3, tags("news"));
        cache().put("other tag", 4, tags("sport"));
        cache().put("no tag", 5, tags());

        manager().evictTags("news");

        assertThat(cached("put")).isNull();
        assertThat(cached("loaded")).isNull();
        assertThat(otherCache().get("elsewhere")).isNull();
        assertThat(cached("other tag")).isEqualTo(4);
        assertThat(cached("no tag")).isEqualTo(5);
    }

    @Test
    default void anyOneOfItsTagsEvictsAnEntry() {
        List<String> all = List.of("a", "b", "c");
        for (String tag : all) {
            cache().put("key", "value", tags(all));
            assertThat(cached("key")).isEqualTo("value");

            manager().evictTags(tag);
            assertThat(cached("key")).as(tag).isNull();
        }
    }

    @Test
    default void evictsSeveralTagsAtOnceEvenIfRepeatedOrUnknown() {
        cache().put(1, "value", tags("a", "a"));
        cache().put(2, "value", tags("b"));
        cache().put(3, "value", tags("c"));

        manager().evictTags("a", "never used", "b", "a");

        assertThat(Stream.of(1, 2, 3).map(this::cached)).containsExactly(null, null, "value");
    }

    @Test
    default void evictingNoTagsEvictsNothing() {
        cache().put("key", "value", tags("news"));

        manager().evictTags();

        assertThat(cached("key")).isEqualTo("value");
    }

    @Test
    default void usingATagAgainRevivesNothing() {
        cache().put("old", "value", tags("news"));
        manager().evictTags("news");

        cache().put("new", "value", tags("news"));

        assertThat(cached("old")).isNull();
        assertThat(cached("new")).isEqualTo("value");
    }

    @Test
    default void overwriteReplacesTheTags() {
        cache().put("key", "first", tags("before"));
        cache().put("key", "second", tags("after"));

        manager().evictTags("before");
        assertThat(cached("key")).isEqualTo("second");

        manager().evictTags("after");
        assertThat(cached("key")).isNull();
    }

    @Test
    default void readerThatNamesOtherTagsStillSeesTheEntryEvicted() {
        cache().put("key", "old", tags("news"));
        assertThat(cache().get("key", tags("sport"), () -> "needless")).isEqualTo("old");

        manager().evictTags("news");

        assertThat(cache().get("key", tags("sport"), () -> "new")).isEqualTo("new");
    }

    @Test
    default void tagsKeysAndCacheNamesDoNotMix() {
        String name = cache().getName();
        cache().put("key", "value");

        manager().evictTags("key", name, name + ":key", "c" + name, "k" + name + ":key");

        assertThat(cached("key")).isEqualTo("value");
    }

    @Test
    default void cachedNullIsEvictedByItsTag() {
        cache().get("key", tags("news"), () -> null);

        manager().evictTags("news");

        assertThat(cache().get("key")).isNull();
    }

    @Test
    default void loaderCanAddTags() {
        cache().get("key", () -> {
            CacheTags.add("author:7");
            return "value";
        });
        assertThat(cached("key")).isEqualTo("value");

        manager().evictTags("author:7");

        assertThat(cached("key")).isNull();
    }

    @Test
    default void tagsAddedByAFailedLoadDoNotReachTheNextOne() {
        assertThatExceptionOfType(ValueRetrievalException.class)
                .isThrownBy(() -> cache().get("key", () -> {
                    CacheTags.add("failed");
                    throw new IOException("unavailable");
                }));
        cache().get("key", () -> "value");

        manager().evictTags("failed");

        assertThat(cached("key")).isEqualTo("value");
    }

    @Test
    default void loadThatEvictsItsOwnTagIsReturnedButNotCached() {
        String value = cache().get("key", tags("news"), () -> {
            manager().evictTags("news");
            return "value";
        });

        assertThat(value).isEqualTo("value");
        assertThat(cached("key")).isNull();
    }

    @Test
    default void evictingAnUnrelatedTagOrKeyDuringALoadDoesNotSpoilIt() {
        cache().get("key", tags("news"), () -> {
            manager().evictTags("sport");
            cache().evict("another key");
            otherCache().clear();
            return "value";
        });

        assertThat(cached("key")).isEqualTo("value");
    }
}
