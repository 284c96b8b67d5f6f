package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.promise.Eviction.NEW;
import static io.tagcache.promise.Eviction.TAG;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.EntryOptions;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Races that need a message to be late. The second node reaches Redis through a proxy that can hold one back. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class SlowNetworkTest implements Pair {

    private static final Predicate<String> NOTICE = Pattern.compile(":1:log").asPredicate();
    private static final Predicate<String> SCRIPT_REPLY =
            Pattern.compile("\\*\\d+\r\n:").asPredicate();

    private final RedisServer server = RedisServer.shared();
    private final TcpProxy proxy = TcpProxy.to(server);
    private Node first;
    private Node second;
    private String cacheName;

    @BeforeAll
    void startNodes() {
        Node.Builder application = Node.on(server).properties("tagcache.redis.timeout=30s");
        first = application.start();
        second = application.via(proxy).start();
        first.manager().evictTags(TAG);
    }

    @BeforeEach
    void waitForTheSecondNode() {
        cacheName = "cache-" + UUID.randomUUID();
        proxy.restore();
        awaitCaching();
    }

    @AfterAll
    void stopNodes() {
        proxy.restore();
        second.close();
        first.close();
        proxy.close();
    }

    @Override
    public Node first() {
        return first;
    }

    @Override
    public Node second() {
        return second;
    }

    @Override
    public String cacheName() {
        return cacheName;
    }

    private void awaitCaching() {
        await().until(() -> isNear(UUID.randomUUID().toString(), tags()));
    }

    /** Caches "old" on the second node, and tells whether it is served there once Redis no longer has it. */
    private boolean isNear(String key, EntryOptions options) {
        there().get(key, options, () -> "old");
        server.lose(first.prefix() + ":1:e*" + key + "*");
        return there().get(key) != null;
    }

    private void holdNear(String key) {
        await().until(() -> isNear(key, tags(TAG)));
    }

    private Background<Object> readThere(String key) {
        return Background.call(() -> there().get(key, Object.class));
    }

    /** Returns this tag and so many others that a fill takes several steps, as every fill does on Cluster. */
    private EntryOptions manyTags(String tag) {
        return tags(IntStream.range(0, 600)
                .mapToObj(i -> i == 0 ? tag : cacheName + i)
                .toList());
    }

    private static Predicate<String> step(String name) {
        return bytes -> bytes.contains("\r\n" + name + "\r\n");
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
        Gate confirmation = proxy.holdReply(SCRIPT_REPLY.and(bytes -> bytes.length() < 30));
        load.gate().open();
        confirmation.awaitReached();

        eviction.run(first, cacheName, "key");
        Background<String> latecomer =
                Background.call(() -> there().get("key", () -> NEW)).awaitBlocked();
        confirmation.open();
        load.finish();

        assertThat(latecomer.join()).isEqualTo(NEW);
        assertThat(everywhere("key")).isSubsetOf(null, NEW);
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
    void parentIsNotKeptIfItsChildsEvictionHasNotReachedItsNodeYet() {
        holdNear("child");
        Gate notice = proxy.holdReply(NOTICE);
        Background<Object> eviction = Background.run(() -> first.manager().evictTags(TAG));
        notice.awaitReached();

        there().get("parent", () -> there().get("child", tags(TAG), () -> NEW));
        notice.open();
        eviction.join();

        assertThat(everywhere("parent")).isSubsetOf(null, NEW);
    }

    @Test
    void nodeThatGetsNoNoticeServesNothingStale() {
        holdNear("key");
        Gate notice = proxy.holdReply(NOTICE);

        first.manager().evictTags(TAG);

        assertThat(there().get("key")).isNull();
        notice.open();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nodeThatHearsNothingStopsServingBeforeAnEvictionReturns(boolean leasesAreLost) {
        holdNear("key");
        proxy.blackHole();
        if (leasesAreLost) {
            server.lose(first.prefix() + ":1:control");
        }

        first.manager().evictTags(TAG);
        Background<Object> read = readThere("key").awaitBlocked();
        proxy.restore();

        assertThat(read.join()).isNull();
    }

    @Test
    void heartbeatThatIsAnsweredLateEarnsNoLease() {
        holdNear("key");
        Gate notice = proxy.holdReply(NOTICE);
        Gate late = proxy.holdReply(SCRIPT_REPLY);
        late.awaitReached();
        first.manager().evictTags(TAG);

        Gate next = proxy.holdRequest(step("sync"));
        late.open();
        next.awaitReached();
        Background<Object> read = readThere("key").awaitBlocked();
        next.open();
        notice.open();

        assertThat(read.join()).isNull();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nodeThatWasAwayDropsWhatWasEvictedMeanwhile(boolean logIsTrimmed) {
        holdNear("key");
        proxy.refuse();
        first.manager().evictTags(TAG);
        if (logIsTrimmed) {
            Eviction.floodLog(first);
        }

        proxy.restore();
        awaitCaching();

        assertThat(there().get("key")).isNull();
    }

    @Test
    void sweepSparesAFillThatIsUnderWay() {
        here().put("evicted", "old", tags(cacheName));
        first.manager().evictTags(cacheName);
        Gate store = proxy.holdRequest(step("store"));
        Background<String> load = Background.call(() -> there().get("key", manyTags(cacheName), () -> NEW));
        store.awaitReached();

        await().until(() -> server.admin().smembers(first.prefix() + ":1:s{t" + cacheName + "}").stream()
                .noneMatch(member -> member.contains("evicted")));
        store.open();
        load.join();

        assertThat(everywhere("key")).containsOnly(NEW);
    }
}
