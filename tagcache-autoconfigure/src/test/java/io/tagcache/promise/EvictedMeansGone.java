package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.promise.Eviction.NEW;
import static io.tagcache.promise.Eviction.TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.CacheTags;
import io.tagcache.TagCache;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Once an eviction has returned, no later call on any node gets a value whose load began before it. */
interface EvictedMeansGone extends Pair {

    private void assertGone(Object key) {
        assertThat(everywhere(key)).as("key %s", key).isSubsetOf(null, NEW);
    }

    @ParameterizedTest
    @EnumSource
    default void evictionReachesAnEntryThatIsHotOnBothNodes(Eviction eviction) {
        for (int turn = 0; turn < 4; turn++) {
            on(turn / 2).get(turn, tags(TAG), () -> "old");
            awaitFills();
            assertThat(everywhere(turn)).containsOnly("old");

            eviction.run(node(turn), cacheName(), turn);

            assertGone(turn);
        }
    }

    @Test
    default void noneOfFiveThousandReadsRightAfterAnEvictionElsewhereIsStale() {
        int stale = 0;
        for (int row = 0; row < rounds(5000); row++) {
            int current = row;
            if (there().get("key", tags(TAG), () -> current) != current) {
                stale++;
            }
            assertThat(there().get("key", Integer.class)).isNotNull();
            first().manager().evictTags(TAG);
        }
        assertThat(stale).isZero();
    }

    @ParameterizedTest
    @EnumSource
    default void noneOfAHundredLoadsThatRaceAnEvictionIsKept(Eviction eviction) {
        for (int turn = 0; turn < 100; turn++) {
            PausedLoad load = PausedLoad.of(on(turn / 2), turn, tags(TAG), () -> "old");

            eviction.run(node(turn), cacheName(), turn);

            assertThat(load.finish()).isEqualTo("old");
            assertGone(turn);
        }
    }

    @Test
    default void loadIsFencedByATagThatItLearnsOfAfterTheEviction() {
        here().get("key", () -> {
            Background.run(() -> second().manager().evictTags("author:7")).join();
            CacheTags.add("author:7");
            return "old";
        });

        assertGone("key");
    }

    @Test
    default void loadIsFencedEvenIfItsTagIsInUseAgain() {
        PausedLoad load = PausedLoad.of(here(), "key", tags(TAG), () -> "old");
        second().manager().evictTags(TAG);
        there().put("another", NEW, tags(TAG));

        load.finish();

        assertGone("key");
        assertThat(everywhere("another")).containsOnly(NEW);
    }

    @Test
    default void loadIsFencedByAnEvictionThatTheLogNoLongerHolds() {
        PausedLoad load = PausedLoad.of(here(), "key", tags(TAG), () -> "old");
        second().manager().evictTags(TAG);
        PausedLoad later = PausedLoad.of(here(), "later", tags(TAG), () -> NEW);
        Eviction.floodLog(second());

        load.finish();
        later.finish();
        awaitFills();

        assertGone("key");
        assertThat(everywhere("later"))
                .as("a load as long, whose tags were not evicted")
                .containsOnly(NEW);
    }

    @ParameterizedTest
    @EnumSource
    default void batchAndAsyncLoadsAreFencedToo(Eviction eviction) {
        Runnable evict = () -> eviction.run(second(), cacheName(), "batch");
        here().getAll(List.of("batch"), key -> tags(TAG), keys -> {
            Background.run(evict).join();
            return Map.of("batch", "old");
        });
        assertGone("batch");

        Gate started = new Gate();
        started.open();
        CompletableFuture<String> load = new CompletableFuture<>();
        CompletableFuture<String> call = here().retrieve("async", () -> {
            CacheTags.add(TAG);
            return started.passWith(load);
        });
        started.awaitReached();
        eviction.run(second(), cacheName(), "async");
        load.complete("old");

        assertThat(call.join()).isEqualTo("old");
        assertGone("async");
    }

    @ParameterizedTest
    @EnumSource
    default void callerThatArrivesAfterAnEvictionNeverTakesTheOlderLoad(Eviction eviction) {
        PausedLoad load = PausedLoad.of(here(), "key", tags(TAG), () -> "old");
        eviction.run(second(), cacheName(), "key");
        List<Background<String>> latecomers = Stream.of(here(), there())
                .map(cache -> Background.waiter(cache, () -> cache.get("key", tags(TAG), () -> NEW)))
                .toList();

        load.finish();

        assertThat(latecomers.stream().map(Background::join)).containsOnly(NEW);
        assertGone("key");
    }

    @ParameterizedTest
    @EnumSource
    default void parentIsNotKeptIfItsChildIsEvictedElsewhereDuringItsLoad(Eviction eviction) {
        TagCache parents = first().cache(cacheName() + "-parents");
        PausedLoad parent = PausedLoad.of(parents, "parent", tags(), () -> here().get("child", tags(TAG), () -> "old"));

        eviction.run(second(), cacheName(), "child");
        there().get("child", tags(TAG), () -> NEW);
        parent.finish();

        assertThat(parents.get("parent")).isNull();
        assertThat(second().cache(parents.getName()).get("parent")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    default void parentInheritsFromAChildThatAnotherCallerWasLoading(Eviction eviction) {
        TagCache parents = first().cache(cacheName() + "-parents");
        PausedLoad child = PausedLoad.of(here(), "child", tags(), () -> {
            CacheTags.add(TAG);
            return "old";
        });
        Background<String> parent =
                Background.waiter(here(), () -> parents.get("parent", () -> here().get("child", () -> "again")));
        child.finish();
        assertThat(parent.join()).isEqualTo("old");

        eviction.run(second(), cacheName(), "child");

        assertThat(parents.get("parent")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    default void parentIsNotKeptIfItSharedAChildLoadThatAnEvictionOvertook(Eviction eviction) {
        TagCache parents = first().cache(cacheName() + "-parents");
        PausedLoad child = PausedLoad.of(here(), "child", tags(TAG), () -> "old");
        Background<String> parent =
                Background.waiter(here(), () -> parents.get("parent", () -> here().get("child", tags(TAG), () -> NEW)));

        eviction.run(second(), cacheName(), "child");
        child.finish();
        parent.join();

        assertThat(parents.get("parent", String.class)).isIn(null, NEW);
    }

    @Test
    default void nothingWrittenDuringEvictionsSurvivesTheLastOne() {
        AtomicInteger keys = new AtomicInteger();
        Background.together(3, thread -> {
            for (int key = keys.getAndIncrement(); key < 600; key = keys.getAndIncrement()) {
                switch (thread) {
                    case 0 -> here().put(key, "old", tags(TAG));
                    case 1 -> there().get(key, tags(TAG), () -> "old");
                    default -> node(key).manager().evictTags(TAG);
                }
            }
            return null;
        });

        first().manager().evictTags(TAG);

        IntStream.range(0, 600).forEach(this::assertGone);
    }

    @Test
    default void putRightAfterClearStaysAndTheOlderEntryIsGone() {
        for (int round = 0; round < rounds(1000); round++) {
            here().clear();
            here().put(round, "value");

            assertThat(everywhere(round - 1)).containsOnlyNulls();
            assertThat(everywhere(round)).containsOnly("value");
        }
    }

    @Test
    default void updatesFromBothNodesLoseNothingAndAreSeenAtOnce() {
        here().put("count", 0);

        Background.together(4, thread -> {
            for (int i = 0; i < 25; i++) {
                Integer written = on(thread).update("count", Integer.class, count -> count + 1);
                assertThat(on(thread + 1).get("count", Integer.class)).isGreaterThanOrEqualTo(written);
            }
            return null;
        });

        assertThat(everywhere("count")).containsOnly(100);
    }

    @Test
    default void concurrentPutsLeaveAtMostOneValue() {
        for (int round = 0; round < 50; round++) {
            here().put("key", "old");
            everywhere("key");

            Background.together(4, thread -> {
                on(thread).put("key", thread);
                return null;
            });

            assertThat(everywhere("key").stream().filter(Objects::nonNull).distinct())
                    .hasSizeLessThan(2)
                    .doesNotContain("old");
        }
    }
}
