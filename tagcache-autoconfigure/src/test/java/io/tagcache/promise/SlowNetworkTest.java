package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.promise.Eviction.NEW;
import static io.tagcache.promise.Eviction.TAG;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.EntryOptions;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.store.TagIds;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Races that need one request or reply to be late. */
class SlowNetworkTest extends ProxiedPair {

    /** Returns this tag and so many others that a fill takes several steps, as every fill does on Cluster. */
    private EntryOptions manyTags(String tag) {
        return tags(IntStream.range(0, 600)
                .mapToObj(i -> i == 0 ? tag : cacheName + i)
                .toList());
    }

    @ParameterizedTest
    @EnumSource
    void valueThatIsEvictedOnItsWayFromRedisIsNotKeptNear(Eviction eviction) {
        here().put("key", "overtaken", tags(TAG));
        Gate reply = proxy.holdReply(bytes -> bytes.contains("overtaken"));
        Background<String> read = Background.call(() -> there().get("key", tags(TAG), () -> NEW));
        reply.awaitReached();

        eviction.run(first, cacheName, "key");
        reply.open();

        assertThat(read.join()).isIn("overtaken", NEW);
        assertThat(everywhere("key")).isSubsetOf(null, NEW);
    }

    @ParameterizedTest
    @EnumSource
    void valueThatIsEvictedBeforeItsFillIsConfirmedIsNeitherKeptNearNorGivenToALatecomer(Eviction eviction) {
        PausedLoad load = PausedLoad.of(there(), "key", tags(TAG), () -> "old");
        String entry = first.prefix() + ":1:e{k" + cacheName + ":'key'}";
        Gate confirmation =
                proxy.holdReply(SCRIPT_REPLY.and(bytes -> server.admin().exists(entry) == 1));
        load.gate().open();
        confirmation.awaitReached();

        eviction.run(first, cacheName, "key");
        Background<String> latecomer = Background.call(() -> there().get("key", () -> NEW));
        // Its request follows the fill, so it waits for the confirmation.
        latecomer.nextWait();
        confirmation.open();
        load.finish();

        assertThat(latecomer.join()).isEqualTo(NEW);
        assertThat(everywhere("key")).isSubsetOf(null, NEW);
    }

    /** A large fill has a connection of its own, so a latecomer's read overtakes it, and the latecomer waits for it. */
    @Test
    void callerThatWaitsForAFillWhichWasEvictedBeforeItArrivedLoadsAgain() {
        PausedLoad load = PausedLoad.of(there(), "key", tags(TAG), () -> "old".repeat(400_000));
        String entry = first.prefix() + ":1:e{k" + cacheName + ":'key'}";
        Predicate<String> fillsReply =
                Pattern.compile("(?s)\\*2\r\n:\\d\r\n\\$[1-9].{1,40}").asMatchPredicate();
        Gate confirmation =
                proxy.holdReply(fillsReply.and(bytes -> server.admin().exists(entry) == 1));
        load.gate().open();
        confirmation.awaitReached();

        first.manager().evictTags(TAG);
        BooleanSupplier waitsForTheLoad = Background.nextLockWait(there());
        Background<String> latecomer =
                Background.call(() -> there().get("key", () -> NEW)).until(waitsForTheLoad);
        confirmation.open();
        load.finish();

        assertThat(latecomer.join()).hasSameSizeAs(NEW);
    }

    @ParameterizedTest
    @EnumSource
    void fillThatIsEvictedAfterItsFenceStoresNothingValid(Eviction eviction) {
        Gate store = proxy.holdRequest(step("store"));
        Background<String> load = Background.call(() -> there().get("key", manyTags(TAG), () -> "old"));
        store.awaitReached();

        eviction.run(first, cacheName, "key");
        store.open();
        load.join();
        awaitFills();

        assertThat(everywhere("key")).isSubsetOf(null, NEW);
    }

    @Test
    void fillThatAnUpdateOvertakesAfterItsFenceStoresNothingEvenIfRedisLosesTheUpdate() {
        Gate store = proxy.holdRequest(step("store"));
        Background<String> load = Background.call(() -> there().get("key", manyTags(TAG), () -> "old"));
        store.awaitReached();

        here().putIfAbsent("key", "first");
        here().update("key", String.class, value -> NEW);
        server.lose(first.prefix() + ":1:e*" + cacheName + "*");
        store.open();
        load.join();
        awaitFills();

        assertThat(everywhere("key")).isSubsetOf(null, NEW);
    }

    @Test
    void fillThatIsEvictedBeforeItsFenceIsNotStored() {
        Gate attach = proxy.holdRequest(step("attach").or(step("reserve")));
        Background<String> load = Background.call(() -> there().get("key", manyTags(TAG), () -> "old"));
        attach.awaitReached();

        first.manager().evictTags(TAG);
        attach.open();
        load.join();
        awaitFills();

        assertThat(everywhere("key")).containsOnlyNulls();
    }

    @Test
    void putReachesTheCopiesOfALoadThatGotInAfterItsEviction() {
        Gate fill = proxy.holdRequest(step("fill"));
        Background<Object> put = Background.run(() -> there().put("key", NEW));
        fill.awaitReached();
        here().get("key", () -> "loaded");

        fill.open();
        put.join();

        assertThat(everywhere("key")).containsOnly(NEW);
    }

    @Test
    void sweepSparesAnEntryThatIsFilledAgainAfterItWasFoundDead() {
        here().put("key", "old", tags(cacheName, cacheName + "-kept"));
        here().put("witness", "old", tags(cacheName));
        Gate removal = proxy.holdRequest(step("remove").and(bytes -> bytes.contains(cacheName)));
        second.manager().evictTags(cacheName);
        removal.awaitReached();

        here().get("key", tags(cacheName, cacheName + "-kept"), () -> NEW);
        removal.open();
        await().until(() -> listed(cacheName) < 2);

        assertThat(listed(cacheName)).isOne();
        assertThat(there().get("key", String.class)).isEqualTo(NEW);
    }

    @Test
    void sweepSparesAFillThatIsUnderWay() {
        here().put("key", "old", tags(cacheName));
        here().put("witness", "old", tags(cacheName));
        first.manager().evictTags(cacheName);
        Gate store = proxy.holdRequest(step("store"));
        Background<String> load = Background.call(() -> there().get("key", manyTags(cacheName), () -> NEW));
        store.awaitReached();

        await().until(() -> listed(cacheName) == 0);
        store.open();
        load.join();
        awaitFills();

        // A node that starts later judges the entry by its versions.
        first.manager().evictTags("any");
        try (Node latecomer = Node.on(server)
                .properties("tagcache.key-prefix=" + first.prefix())
                .patient()
                .start()) {
            assertThat(latecomer.cache(cacheName).get("key", String.class)).isEqualTo(NEW);
        }
    }

    private long listed(String tag) {
        return first.bean(DefaultTagCacheManager.class)
                .store()
                .count(TagIds.ofTag(tag))
                .join();
    }
}
