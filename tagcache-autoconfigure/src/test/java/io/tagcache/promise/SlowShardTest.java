package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** On Cluster one operation touches several shards, and another can come in between. Each shard is behind a proxy. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class SlowShardTest {

    private final RedisCluster cluster = RedisCluster.start("--cluster-node-timeout", "15000");
    private final Map<RedisServer, TcpProxy> proxies = new HashMap<>();
    private Node.Builder application;
    private Node first;
    private Node second;
    private String name;

    @BeforeAll
    void startNodes() {
        for (RedisServer master : cluster.masters()) {
            proxies.put(master, TcpProxy.to(master));
            master.admin()
                    .configSet("cluster-announce-port", "" + proxies.get(master).port());
        }
        List<String> ports =
                proxies.values().stream().map(proxy -> ":" + proxy.port() + "@").toList();
        await().until(() -> cluster.masters().stream()
                .allMatch(master -> ports.stream().allMatch(master.admin().clusterNodes()::contains)));
        application = Node.on(cluster)
                .properties("spring.data.redis.cluster.nodes=" + Redis.HOST + ":"
                        + proxyOf("app:1:control").port())
                .patient()
                .properties("tagcache.key-prefix=app");
        first = application.start();
        second = application.start();
        first.manager().evictTags("any");
    }

    @BeforeEach
    void nameCache() {
        name = UUID.randomUUID().toString();
    }

    @AfterAll
    void stopNodes() {
        second.close();
        first.close();
        proxies.values().forEach(TcpProxy::close);
        cluster.close();
    }

    private TcpProxy proxyOf(String key) {
        return proxies.get(cluster.masterOf(key));
    }

    /** Returns a name that puts the key with this pattern on another shard than the other key. */
    private String apart(String pattern, String otherKey) {
        return Stream.generate(() -> UUID.randomUUID().toString())
                .filter(text -> !proxyOf(pattern.replace("?", text)).equals(proxyOf(otherKey)))
                .findFirst()
                .orElseThrow();
    }

    private Gate hold(String command, String key) {
        return proxyOf(key).holdRequest(bytes -> bytes.contains(command) && bytes.contains(key));
    }

    @Test
    void nothingThatIsReadWhileAnEvictionIsLoggedButNotDoneIsKept() {
        String tag = apart("{t?}", "app:1:control");
        second.cache(name).put("child", "old", tags(tag));
        second.awaitFills();
        Gate deletion = hold("UNLINK", "app:1:v{t" + tag + "}");
        Background<Object> eviction = Background.run(() -> first.manager().evictTags(tag));
        deletion.awaitReached();
        // A node that has the record knows the child to be evicted. One that starts now goes by the child's versions.
        try (Node newcomer = application.start()) {
            TagCache cache = newcomer.cache(name);
            PausedLoad parent = PausedLoad.of(cache, "parent", tags(), () -> cache.get("child", String.class));
            deletion.open();
            eviction.join();

            assertThat(parent.finish()).isEqualTo("old");
            assertThat(cache.get("child")).isNull();
            assertThat(cache.get("parent")).isNull();
        }
    }

    @Test
    void evictionThatWasGivenUpForDeadIsDoneAgain() {
        String tag = apart("{t?}", "app:1:control");
        second.cache(name).put("child", "old", tags(tag));
        second.awaitFills();
        Gate deletion = hold("UNLINK", "app:1:v{t" + tag + "}");
        Background<Object> eviction = Background.run(() -> first.manager().evictTags(tag));
        deletion.awaitReached();
        try (Node newcomer = application.start()) {
            TagCache cache = newcomer.cache(name);
            await().until(() -> {
                cache.get("parent", () -> cache.get("child", String.class));
                return cache.get("parent") != null;
            });
            deletion.open();
            eviction.join();

            assertThat(cache.get("child")).isNull();
            assertThat(cache.get("parent")).isNull();
        }
    }

    @ParameterizedTest
    @EnumSource
    void promotionThatIsEvictedAfterItsFenceLeavesNothingValid(Eviction eviction) {
        String key = apart("{k" + name + ":'?'}", "app:1:control");
        Gate store = hold("\r\npromote\r\n", "app:1:e{k" + name + ":'" + key + "'}");
        Background<String> load = Background.call(() -> second.cache(name).get(key, tags(Eviction.TAG), () -> "old"));
        store.awaitReached();

        eviction.run(first, name, key);
        store.open();
        load.join();
        second.awaitFills();

        assertThat(first.cache(name).get(key, String.class)).isIn(null, Eviction.NEW);
        assertThat(second.cache(name).get(key, String.class)).isIn(null, Eviction.NEW);
    }

    @Test
    void fillThatASlowShardHoldsUpForSecondsIsStored() {
        String key = apart("{k" + name + ":'?'}", "app:1:control");
        Gate store = proxyOf("{k" + name + ":'" + key + "'}").holdRequest(ProxiedPair.fill());
        Background<String> load = Background.call(() -> second.cache(name).get(key, () -> "value"));
        store.awaitReached();
        long heldAt = System.nanoTime();

        await().until(() -> System.nanoTime() - heldAt > SECONDS.toNanos(6));
        store.open();
        load.join();
        second.awaitFills();

        assertThat(first.cache(name).get(key, String.class)).isEqualTo("value");
    }

    @Test
    void callerThatReadsAVersionBeforeAFillAndTheEntryAfterItDoesNotLoadAgain() {
        String tag = UUID.randomUUID().toString();
        String key = apart("{k" + name + ":'?'}", "{t" + tag + "}");
        RedisServer versions = cluster.masterOf("{t" + tag + "}");
        List<String> older = List.of("a", "b");
        older.forEach(old -> first.cache(name).get(old, () -> "value"));
        first.awaitFills();
        first.manager().evictTags("any");
        try (Node newcomer = application.start()) {
            // Entries from before its copy of the log make it fetch versions along with the next one.
            TagCache cache = newcomer.cache(name);
            assertThat(older).map(cache::get).doesNotContainNull();
            Gate entry = hold("MGET", "app:1:e{k" + name + ":'" + key + "'}");
            Gate version = hold("MGET", "app:1:v{t" + tag + "}");
            Background<String> late = Background.call(() -> cache.get(key, tags(tag), () -> "loaded again"));
            entry.awaitReached();
            version.awaitReached();
            long reads = versions.calls("mget");
            version.open();
            await().until(() -> versions.calls("mget") > reads);

            first.cache(name).get(key, tags(tag), () -> "value");
            first.awaitFills();
            entry.open();

            assertThat(late.join()).isEqualTo("value");
        }
    }
}
