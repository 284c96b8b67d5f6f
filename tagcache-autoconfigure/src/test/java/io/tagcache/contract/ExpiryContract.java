package io.tagcache.contract;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Time to live. */
interface ExpiryContract extends Subject {

    EntryOptions BRIEF = tags("news").ttl(Duration.ofMillis(300));

    @Test
    default void entryExpiresHoweverOftenItIsReadAndOthersUnderItsTagStay() {
        cache().put("before", "value", tags("news"));
        cache().put("put", "value", BRIEF);
        cache().get("loaded", BRIEF, () -> "value");
        cache().getAll(List.of("batch"), key -> BRIEF, keys -> Map.of("batch", "value"));

        await().until(() ->
                Stream.of("put", "loaded", "batch").map(this::cached).allMatch(Objects::isNull));

        assertThat(cached("before")).isEqualTo("value");
    }

    @Test
    default void entryOutlivesTheShortLivedOneThatFirstUsedItsTag() {
        EntryOptions unused = tags(cache().getName());
        cache().put("brief", "value", unused.ttl(BRIEF.getTtl()));
        cache().put("lasting", "value", unused);
        cache().put("last", "value", unused.ttl(BRIEF.getTtl().multipliedBy(2)));

        await().until(() -> cached("last") == null);

        assertThat(cached("lasting")).isEqualTo("value");
        manager().evictTags(unused.getTags());
        assertThat(cached("lasting")).isNull();
    }

    @Test
    default void cachesTimeToLiveAppliesUnlessTheEntryHasItsOwn() {
        TagCache brief = manager().getCache(SHORT_LIVED);
        brief.put("own", "value", tags().ttl(Duration.ofHours(1)));
        brief.put("default", "value");

        await().until(() -> brief.get("default") == null);

        assertThat(brief.get("own", String.class)).isEqualTo("value");
    }

    @Test
    default void overwriteReplacesTheExpiry() {
        cache().put("key", "first", BRIEF);
        cache().put("key", "second");
        cache().put("clock", "value", BRIEF);

        await().until(() -> cached("clock") == null);

        assertThat(cached("key")).isEqualTo("second");
    }

    @Test
    default void updatesDoNotPutOffTheExpiry() {
        cache().put("key", 0, BRIEF);

        await().until(() -> cache().update("key", Integer.class, count -> count + 1) == null);

        assertThat(cache().get("key")).isNull();
    }

    @Test
    default void parentOutlivesItsChildAndStillGoesWithItsTags() {
        EntryOptions child = tags(cache().getName()).ttl(BRIEF.getTtl());
        cache().get("parent", () -> otherCache().get("child", child, () -> "value"));

        await().until(() -> otherCache().get("child") == null);
        assertThat(cached("parent")).isEqualTo("value");

        manager().evictTags(child.getTags());
        assertThat(cached("parent")).isNull();
    }

    @Test
    default void extremeTimesToLiveWork() {
        cache().put("shortest", "value", tags("news").ttl(Duration.ofNanos(1)));
        cache().put("centuries", "value", tags("news").ttl(Duration.ofDays(365_000)));
        cache().put("longest", "value", tags("news").ttl(Duration.ofSeconds(Long.MAX_VALUE)));

        await().until(() -> cached("shortest") == null);

        assertThat(cached("centuries")).isEqualTo("value");
        assertThat(cached("longest")).isEqualTo("value");
    }
}
