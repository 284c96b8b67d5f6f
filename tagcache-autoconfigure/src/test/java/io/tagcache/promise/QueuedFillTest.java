package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A caller does not wait for its fill. Each test holds that fill back on its way to Redis. */
@Timeout(120)
class QueuedFillTest {

    private final RedisServer server = RedisServer.shared();
    private final TcpProxy proxy = TcpProxy.to(server);
    private Node loader;
    private Node other;
    private TagCache cache;
    private Gate fill;

    @BeforeEach
    void startNodes() {
        Node.Builder application = Node.on(server).steady();
        other = application.start();
        loader = application.via(proxy).start();
        cache = loader.cache("c");
        fill = proxy.holdRequest(ProxiedPair.fill());
    }

    @AfterEach
    void stopNodes() {
        fill.open();
        loader.close();
        other.close();
        proxy.close();
    }

    @Test
    void callerReturnsBeforeItsFillLandsAndItsNextCallIsAHit() {
        assertThat(cache.get("key", () -> "first")).isEqualTo("first");
        fill.awaitReached();

        assertThat(cache.get("key", () -> "second")).isEqualTo("first");
        assertThat(entries()).isEmpty();
    }

    @Test
    void otherNodesWaitForTheFillAndDoNotLoad() {
        cache.get("key", () -> "first");
        TagCache there = other.cache("c");
        Background<String> read = Background.waiter(there, () -> there.get("key", () -> "second"));
        fill.open();

        assertThat(read.join()).isEqualTo("first");
    }

    @Test
    void evictionThatOvertakesTheFillRemovesTheNearCopyAndEndsTheEntry() {
        cache.get("key", tags("tag"), () -> "old");
        fill.awaitReached();
        // The loader's acknowledgement is held behind its fill, so the eviction cannot return yet.
        Background<Object> eviction = Background.run(() -> other.manager().evictTags("tag"));
        await().until(() -> server.admin().hexists(loader.prefix() + ":1:control", "@ttag"));
        fill.open();
        eviction.join();

        assertThat(cache.get("key")).isNull();
        assertThat(other.cache("c").get("key")).isNull();
        await().until(() -> entries().isEmpty());
    }

    @Test
    void loadThatItsNodeHasSeenEvictedSendsNoFillAndLeavesNoLock() {
        PausedLoad load = PausedLoad.of(cache, "key", tags("tag"), () -> "old");
        other.manager().evictTags("tag");

        load.gate().open();

        await().until(() ->
                fill.isReached() || server.keys(loader.prefix() + ":1:l*").isEmpty());
        assertThat(fill.isReached()).isFalse();
        assertThat(load.finish()).isEqualTo("old");
        assertThat(cache.get("key", () -> "new")).isEqualTo("new");
    }

    @Test
    void nearCopyGivesWayToAnEntryThatAnotherNodeStoredFirst() {
        cache.get("key", () -> "first");
        fill.awaitReached();
        server.lose(loader.prefix() + ":1:l*");
        other.cache("c").get("key", () -> "second");
        other.awaitFills();

        fill.open();
        loader.awaitFills();

        assertThat(cache.get("key", String.class)).isEqualTo("second");
    }

    @Test
    void loadThatStoresNothingLeavesTheLockOfAnotherNodeAlone() {
        PausedLoad first = PausedLoad.of(cache, "key", tags("tag"), () -> "first");
        other.manager().evictTags("tag");
        server.lose(loader.prefix() + ":1:l*");
        PausedLoad second = PausedLoad.of(other.cache("c"), "key", tags(), () -> "second");
        first.finish();
        loader.awaitFills();

        assertThat(server.keys(loader.prefix() + ":1:l*")).hasSize(1);
        second.finish();
    }

    @Test
    void conditionalWritesOfTheSameNodeSeeTheLoadedValue() {
        fill.open();
        for (int key = 0; key < 50; key++) {
            cache.get(key, () -> "loaded");

            assertThat(cache.putIfAbsent(key, "other"))
                    .extracting(found -> found.get())
                    .isEqualTo("loaded");
        }
    }

    @Test
    void putWaitsForRedis() {
        Background<Object> put = Background.run(() -> cache.put("key", "value"));
        fill.awaitReached();

        assertThat(put.isDone()).isFalse();
        fill.open();
        put.join();
        assertThat(entries()).hasSize(1);
    }

    @Test
    void callerOnANodeThatHasLostItsLeaseWaitsForItsFill() {
        fill.open();
        Node.Builder application = Node.on(server).patient();
        try (Node evictor = application.start();
                Node late = application.via(proxy).start()) {
            PausedLoad load = PausedLoad.of(late.cache("c"), "key", tags("tag"), () -> "value");
            Gate heartbeat = proxy.holdRequest(bytes -> bytes.contains(late.prefix()));
            heartbeat.awaitReached();
            // With no acknowledgement from the other node, this returns when that node's lease has ended.
            evictor.manager().evictTags("unrelated");

            BooleanSupplier waitsAgain = load.call().nextWait();
            load.gate().open();
            boolean returned = load.call().until(waitsAgain).isDone();
            heartbeat.open();

            assertThat(returned).isFalse();
            assertThat(load.finish()).isEqualTo("value");
        }
    }

    @Test
    void shutdownDeliversTheQueue() {
        fill.open();
        cache.get("key", tags(manyTags(600)), () -> "value");
        loader.close();

        assertThat(other.cache("c").get("key", String.class)).isEqualTo("value");
    }

    @Test
    void callersWaitOnceTheQueueIsFull() {
        // Each entry takes a fifth of the queue. All hold their locks before any fill is sent.
        int callers = 8;
        CountDownLatch loading = new CountDownLatch(callers);
        List<Background<String>> calls = IntStream.range(0, callers)
                .mapToObj(key -> Background.call(() -> cache.get(key, tags(manyTags(990)), () -> {
                    loading.countDown();
                    loading.await();
                    return "value";
                })))
                .toList();
        fill.awaitReached();
        await().until(() -> calls.stream().filter(Background::isDone).count() >= 5);
        calls.forEach(Background::nextWait);

        assertThat(calls).filteredOn(Background::isDone).hasSize(5);
        fill.open();
        calls.forEach(Background::join);
        await().until(() -> entries().size() == callers);
    }

    private static List<String> manyTags(int count) {
        return IntStream.range(0, count).mapToObj(i -> "tag" + i).toList();
    }

    private List<String> entries() {
        return server.keys(loader.prefix() + ":1:e*");
    }
}
