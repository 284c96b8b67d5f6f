package io.tagcache.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisDownTest extends Scene {

    private final RedisServer redis = closing(RedisServer.start());

    @Test
    void callsGoToTheMethodWhileRedisIsStoppedAndTheOutageIsLoggedOnce() {
        Node node = start(patientOn(redis));
        cache("a", node);

        redis.stop();
        awaitOutage(node);
        assertThat(timeOf(() -> assertUncachedAndCurrent(node))).isLessThan(BOUNDED);
        await().until(() -> status(node).outage().contains("refused"));
        redis.restart();

        awaitCaching(node);
        assertThat(warnings(UNAVAILABLE)).hasSize(1);
        await().untilAsserted(() ->
                assertThat(logged(Level.INFO)).containsOnlyOnce("Redis is back, and caching has resumed"));
    }

    @Test
    void onlyTheFirstCallWaitsForAFrozenServer() {
        Node node = start(Node.on(redis));
        cache("a", node);

        redis.freeze();
        assertThat(timeOf(() -> assertUncachedAndCurrent(node))).isLessThan(BOUNDED);
        redis.thaw();

        awaitCaching(node);
        assertThat(read(node, "a")).isEqualTo(stored("a"));
        assertThat(warnings(UNAVAILABLE)).singleElement().asString().contains("no answer within 400 ms");
    }

    @Test
    void anEvictionDoesNotWaitForAnAttemptToConnectThatGetsNoAnswer() {
        Node node = start(Node.on(redis).properties("tagcache.redis.connect-timeout=1m"));
        cache("a", node);

        redis.freeze();

        assertThat(timeOf(() -> write(node, "a"))).isLessThan(BOUNDED);
        redis.thaw();
    }

    @Test
    void aClosedConnectionIsNoticedWithoutACommand() {
        // A node that happened to have a command in flight gives that command's error instead.
        await().until(() -> {
            try (TcpProxy network = TcpProxy.to(redis);
                    Node node = Node.on(network).start()) {
                network.refuse();
                awaitOutage(node);
            }
            return !warnings("the connection was closed").isEmpty();
        });
    }

    @Test
    void theApplicationStartsWhileRedisIsStopped() {
        redis.stop();
        Node node = start(patientOn(redis));
        assertUncachedAndCurrent(node);

        redis.restart();

        awaitCaching(node);
        assertThat(warnings(UNAVAILABLE)).singleElement().asString().contains(String.valueOf(redis.port()));
    }

    @Test
    void theApplicationStartsAndStopsWhileRedisIsFrozen() {
        redis.freeze();
        Node.Builder nodes = Node.on(redis).properties("tagcache.redis.connect-timeout=500ms");

        assertThat(timeOf(() -> {
                    try (Node node = nodes.start()) {
                        assertUncachedAndCurrent(node);
                    }
                }))
                .isLessThan(BOUNDED.multipliedBy(3));
    }

    @Test
    void noCacheMethodThrows() {
        Node node = start(patientOn(redis));
        TagCache cache = node.cache(CACHE);
        cache.put("a", 1);
        var version = cache.getVersioned("a", Integer.class);

        redis.kill();
        awaitOutage(node);

        cache.put("a", 2);
        assertThat(cache.get("a")).isNull();
        assertThat(cache.putIfAbsent("a", 3)).isNull();
        assertThat(cache.compareAndSet("a", version, 4)).isFalse();
        assertThat(cache.update("a", Integer.class, value -> value + 1)).isNull();
        assertThat(cache.retrieve("a").join()).isNull();
        assertThat(cache.getAll(List.of("a"), key -> EntryOptions.tags(), keys -> Map.of("a", 5)))
                .containsEntry("a", 5);
        assertThat(cache.evictIfPresent("a")).isFalse();
        cache.clear();
    }

    @Test
    void callersThatArriveDuringALoadShareTheNextOne() {
        redis.stop();
        Node node = start(patientOn(redis).properties("tagcache.lock.wait=1m"));
        Gate gate = new Gate();
        Background<Integer> first = Background.call(() -> read(node, "a", () -> gate.passWith(stored("a"))));
        gate.awaitReached();
        int written = write(node, "a");
        AtomicInteger loads = new AtomicInteger();
        Gate next = new Gate();
        List<Background<Integer>> later = IntStream.range(0, 16)
                .mapToObj(caller -> Background.waiter(
                        node.cache(CACHE),
                        () -> read(node, "a", () -> {
                            loads.incrementAndGet();
                            return next.passWith(stored("a"));
                        })))
                .toList();
        List<BooleanSupplier> waitingAgain =
                later.stream().map(Background::nextWait).toList();

        gate.open();
        next.awaitReached();
        await().until(() -> waitingAgain.stream().allMatch(BooleanSupplier::getAsBoolean));
        next.open();

        assertThat(first.join()).isZero();
        assertThat(later).extracting(Background::join).containsOnly(written);
        assertThat(loads).hasValue(1);
    }

    @Test
    void aLockThatAStalledServerGrantedLateIsGivenBack() {
        Node node = start(Node.on(redis).properties("tagcache.lock.expiry=10m"));
        cache("a", node);
        read(node, "cold");

        redis.freeze();
        read(node, "b");
        redis.thaw();

        awaitCaching(node);
        await().untilAsserted(() -> assertThat(redis.keys("*:l{*")).isEmpty());
    }

    @Test
    void theLockOfALoadThatEndsDuringAnOutageIsGivenBack() {
        TcpProxy network = closing(TcpProxy.to(redis));
        Node node = start(patientOn(network).properties("tagcache.lock.expiry=10m"));

        read(node, "a", () -> {
            network.refuse();
            awaitOutage(node);
            return 0;
        });
        assertThat(redis.keys("*:l{*")).hasSize(1);
        network.restore();

        await().untilAsserted(() -> assertThat(redis.keys("*:l{*")).isEmpty());
    }

    /** Were each of these calls to wait for a timeout, they would take minutes. */
    private void assertUncachedAndCurrent(Node node) {
        for (int i = 0; i < 200; i++) {
            int written = write(node, "a");
            assertThat(read(node, "a")).isEqualTo(written);
            assertThat(isHit(node, "a")).isFalse();
        }
    }
}
