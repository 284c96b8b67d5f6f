package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.promise.Eviction.NEW;
import static io.tagcache.promise.Eviction.TAG;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.store.TagIds;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Races that need one request or reply to be late. */
class SlowNetworkTest extends ProxiedPair {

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
                proxy.holdReply(bytes -> bytes.contains("+OK") && server.admin().exists(entry) == 1);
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
        Gate confirmation = proxy.holdReply(
                bytes -> bytes.equals("+OK\r\n") && server.admin().exists(entry) == 1);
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
    void entryThatIsEvictedDuringItsPromotionIsNotValid(Eviction eviction) {
        for (String held : List.of("attach", "promote")) {
            Gate step = proxy.holdRequest(step(held).and(bytes -> bytes.contains(cacheName)));
            there().get(held, tags(TAG), () -> "old");
            step.awaitReached();
            eviction.run(first, cacheName, held);
            step.open();
            awaitCaching();
            awaitFills();

            assertThat(everywhere(held)).isSubsetOf(null, NEW);
            try (Node newcomer = newcomer()) {
                assertThat(newcomer.cache(cacheName).get(held, String.class)).isIn(null, NEW);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void fillThatArrivesAfterAnEvictionStoresNothingValid(Eviction eviction) {
        Gate fill = proxy.holdRequest(fill());
        Background<String> load = Background.call(() -> there().get("key", tags(TAG), () -> "old"));
        fill.awaitReached();
        eviction.run(first, cacheName, "key");
        fill.open();
        load.join();
        awaitFills();

        assertThat(everywhere("key")).isSubsetOf(null, NEW);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lateFillDoesNotUndoAPut(boolean overAnEvictedEntry) {
        if (overAnEvictedEntry) {
            here().put("key", "evicted", tags(TAG));
            first.manager().evictTags(TAG);
        }
        Gate fill = proxy.holdRequest(fill());
        Background<String> load = Background.call(() -> there().get("key", tags(TAG), () -> "old"));
        fill.awaitReached();
        here().put("key", NEW);
        fill.open();
        load.join();
        awaitCaching();

        assertThat(everywhere("key")).containsOnly(NEW);
    }

    @Test
    void latePutDoesNotUndoALaterOne() {
        Gate fill = proxy.holdRequest(fill());
        Background<Object> put = Background.run(() -> there().put("key", "old"));
        fill.awaitReached();
        here().put("key", NEW);
        fill.open();
        put.join();
        awaitCaching();

        assertThat(everywhere("key")).containsOnly(NEW);
    }

    @Test
    void fillThatAnUpdateOvertakesStoresNothingValidEvenIfRedisLosesTheUpdate() {
        Gate fill = proxy.holdRequest(fill());
        Background<String> load = Background.call(() -> there().get("key", tags(TAG), () -> "old"));
        fill.awaitReached();
        here().putIfAbsent("key", "first");
        here().update("key", String.class, value -> NEW);
        server.lose(first.prefix() + ":1:e*" + cacheName + "*");
        fill.open();
        load.join();
        awaitFills();

        assertThat(everywhere("key")).isSubsetOf(null, NEW);
    }

    @Test
    void putReachesTheCopiesOfALoadThatGotInAfterItsEviction() {
        Gate fill = proxy.holdRequest(fill());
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
        awaitFills();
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
    void sweepSparesAPromotionThatIsUnderWay() {
        here().put("key", "old", tags(cacheName));
        here().put("witness", "old", tags(cacheName));
        awaitFills();
        first.manager().evictTags(cacheName);
        Gate promotion = proxy.holdRequest(step("promote").and(bytes -> bytes.contains(cacheName)));
        there().get("key", tags(cacheName), () -> NEW);
        promotion.awaitReached();
        await().until(() ->
                server.keys(first.prefix() + ":1:e*" + cacheName + "*witness*").isEmpty());
        promotion.open();
        awaitFills();

        try (Node newcomer = newcomer()) {
            assertThat(newcomer.cache(cacheName).get("key", String.class)).isEqualTo(NEW);
        }
    }

    /** Starts a node whose copy of the log does not reach back to the entries, so that it judges them by their versions. */
    private Node newcomer() {
        first.manager().evictTags("any");
        return Node.on(server)
                .properties("tagcache.key-prefix=" + first.prefix())
                .patient()
                .start();
    }

    private long listed(String tag) {
        return first.bean(DefaultTagCacheManager.class)
                .store()
                .count(TagIds.ofTag(tag))
                .join();
    }
}
