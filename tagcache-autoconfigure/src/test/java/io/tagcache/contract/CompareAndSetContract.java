package io.tagcache.contract;

import static io.tagcache.EntryOptions.tags;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.tagcache.TagCache;
import io.tagcache.Versioned;
import io.tagcache.testing.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Changing an entry in place. */
interface CompareAndSetContract extends Subject {

    private Versioned<String> read() {
        return cache().getVersioned("key", String.class);
    }

    @Test
    default void versionedReadTellsAMissFromANullAndChecksTheType() {
        assertThat(read()).isNull();

        cache().put("key", null);
        assertThat(read().value()).isNull();

        cache().put("key", 7);
        assertThatIllegalStateException().isThrownBy(this::read);
    }

    @Test
    default void versionIsGoodForOneReplacement() {
        cache().put("key", "first");
        Versioned<String> seen = read();
        assertThat(read()).isEqualTo(seen);

        assertThat(cache().compareAndSet("key", seen, "second")).isTrue();
        assertThat(cache().compareAndSet("key", seen, "third")).isFalse();
        assertThat(cached("key")).isEqualTo("second");
    }

    @Test
    default void writingTheSameValueAgainMakesANewVersion() {
        cache().put("key", "same");
        Versioned<String> beforePut = read();
        cache().put("key", "same");
        assertThat(cache().compareAndSet("key", beforePut, "lost")).isFalse();

        Versioned<String> beforeReplacement = read();
        assertThat(cache().compareAndSet("key", beforeReplacement, "same")).isTrue();
        assertThat(cache().compareAndSet("key", beforeReplacement, "lost")).isFalse();
    }

    @Test
    default void replacementRevivesNothingThatWasEvicted() {
        List<Runnable> evictions =
                List.of(() -> manager().evictTags("news"), () -> cache().evict("key"), cache()::clear);
        for (Runnable eviction : evictions) {
            cache().put("key", "first", tags("news"));
            Versioned<String> seen = read();

            eviction.run();

            assertThat(cache().compareAndSet("key", seen, "revived")).isFalse();
            assertThat(cached("key")).isNull();
        }
    }

    @Test
    default void versionFromBeforeAnEvictionDoesNotMatchTheReloadedEntry() {
        cache().get("key", tags("news"), () -> "same");
        Versioned<String> seen = read();
        manager().evictTags("news");
        cache().get("key", tags("news"), () -> "same");

        assertThat(cache().compareAndSet("key", seen, "lost")).isFalse();
        assertThat(cached("key")).isEqualTo("same");
    }

    @Test
    default void replacementKeepsTheTagsAndCanStillBeEvictedInEveryWay() {
        List<Runnable> evictions =
                List.of(() -> manager().evictTags("news"), () -> cache().evict("key"), cache()::clear);
        for (Runnable eviction : evictions) {
            cache().put("key", "first", tags("news"));
            cache().compareAndSet("key", read(), "second");
            assertThat(cached("key")).isEqualTo("second");

            eviction.run();

            assertThat(cached("key")).isNull();
        }
    }

    @Test
    default void valueCanBeReplacedByNullAndBack() {
        cache().put("key", "first");

        assertThat(cache().compareAndSet("key", read(), null)).isTrue();
        assertThat(cache().get("key").get()).isNull();
        assertThat(cache().update("key", String.class, old -> "was " + old)).isEqualTo("was null");
    }

    @Test
    default void cacheWithoutNullsRefusesAReplacementByNull() {
        TagCache strict = manager().getCache(NO_NULLS);
        strict.put("replaced", "value");

        assertThatIllegalArgumentException().isThrownBy(() -> strict.update("replaced", String.class, old -> null));
    }

    @Test
    default void updateLeavesAMissAMiss() {
        assertThat(cache().update("key", String.class, old -> "created")).isNull();
        assertThat(cache().get("key")).isNull();
    }

    @Test
    default void updateTriesAgainWhenAnotherWriterGetsInBetween() {
        cache().put("key", 1);

        Integer updated = cache().update("key", Integer.class, old -> {
            if (old == 1) {
                cache().put("key", 10);
            }
            return old + 1;
        });

        assertThat(updated).isEqualTo(11);
        assertThat(cached("key")).isEqualTo(11);
    }

    @Test
    default void updateThatThrowsChangesNothing() {
        cache().put("key", new ArrayList<>(List.of("kept")));

        assertThatIllegalStateException()
                .isThrownBy(() -> cache().update("key", List.class, list -> {
                    list.clear();
                    throw new IllegalStateException();
                }));

        assertThat(cached("key")).isEqualTo(List.of("kept"));
    }

    @Test
    default void concurrentUpdatesLoseNothing() {
        cache().put("key", 0, tags("counter"));

        List<List<Integer>> results = Background.together(
                4,
                thread -> IntStream.range(0, 25)
                        .mapToObj(i -> cache().update("key", Integer.class, count -> count + 1))
                        .toList());

        assertThat(results.stream().flatMap(List::stream)).doesNotContainNull().doesNotHaveDuplicates();
        assertThat(cached("key")).isEqualTo(100);
    }
}
