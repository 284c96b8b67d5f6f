package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.promise.Fills.fill;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.ScriptOutputType;
import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.store.TagIds;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Eviction does no work for each entry, memory comes back by itself, and no key is ever listed. */
@Timeout(300)
@Tag("slow")
class RedisMemoryTest {

    private static final String COPY_ENTRY = """
            for i = ARGV[1], ARGV[2] do
              local id = 'kitems:copy' .. i
              redis.call('COPY', KEYS[1], 'app:1:e{' .. id .. '}')
              redis.call('SADD', 'app:1:s{tnews}', id)
              redis.call('SADD', 'app:1:s{citems}', id)
            end
            """;

    private static final int HUGE = 1_000_000;

    private static RedisServer server;

    private final Node.Builder application = Node.on(server).steady().properties("tagcache.key-prefix=app");

    static class Evictor implements NodeProcess.Commands {

        private final TagCacheManager manager;

        Evictor(TagCacheManager manager) {
            this.manager = manager;
        }

        @Override
        public String run(String tag) {
            manager.evictTags(tag);
            return "evicted";
        }
    }

    /** Caches lists of a thousand tags each, or evicts the tag that they share. */
    record Lists(TagCacheManager manager) implements NodeProcess.Commands {
        @Override
        public String run(String command) {
            if (command.equals("evict")) {
                manager.evictTags("lists");
                return "evicted";
            }
            for (int list = 0; list < 500; list++) {
                int first = 100 * list;
                List<String> items = IntStream.range(first, first + 1000)
                        .mapToObj(i -> i == first ? "lists" : "item:" + i)
                        .toList();
                manager.getCache("lists").get(list, tags(items), () -> "value");
            }
            return "cached";
        }
    }

    @BeforeAll
    static void startRedis() {
        server = RedisServer.start();
    }

    @BeforeEach
    void emptyRedis() {
        server.admin().flushall();
        server.resetStats();
    }

    @AfterEach
    void noKeysWereListed() {
        assertThat(server.commandCalls()).doesNotContainKeys("keys", "scan", "smembers", "flushdb", "flushall");
    }

    @AfterAll
    static void stopRedis() {
        server.close();
    }

    /** Leaves out the copy of the log's position, which is there while a node runs. */
    private static long keyCount() {
        return server.admin().dbsize() - server.admin().exists("app:1:head");
    }

    private static long dataBytes() {
        return Long.parseLong(server.info("used_memory_dataset"));
    }

    private static long setSize(String id) {
        return server.admin().scard("app:1:s{" + id + "}");
    }

    private static long secondsOfVersion(Node node) {
        node.awaitFills();
        return server.admin().ttl("app:1:v{tnews}");
    }

    private static long listed(Node node, String tag) {
        return node.bean(DefaultTagCacheManager.class)
                .store()
                .count(TagIds.ofTag(tag))
                .join();
    }

    @Test
    void tagWithOneEntryHasNoSetAndItsEvictionStillGivesTheEntryBack() {
        try (Node node = application.start()) {
            fill(node.cache("items"), 100, key -> tags("item:" + key));
            assertThat(listed(node, "item:7")).isOne();
            assertThat(server.admin().exists("app:1:s{titem:7}")).isZero();

            IntStream.range(0, 100).forEach(key -> node.manager().evictTags("item:" + key));

            // The cache's version is left to expire if a sweep of the cache's own set took the last entry.
            await().untilAsserted(() -> assertThat(keyCount()).isLessThanOrEqualTo(2));
        }
    }

    @Test
    void sweepLeavesTheVersionOfAnotherTagWhileItsFirstEntryLives() {
        try (Node node = application.start()) {
            node.cache("items").put("lasting", "value", tags("kept"));
            node.cache("items").put("evicted", "value", tags("kept", "news"));
            node.awaitFills();

            node.manager().evictTags("news");

            await().until(() -> setSize("tkept") == 0);
            assertThat(listed(node, "kept")).isOne();
        }
    }

    @Test
    void eachEntryThatWasATagsFirstIsGivenBackThoughTheEvictionsMerge() {
        try (Node node = application.start()) {
            for (int key = 0; key < 20; key++) {
                node.cache("items").get(key, tags("news"), () -> "value");
                node.awaitFills();
                node.manager().evictTags("news");
            }

            await().untilAsserted(() -> assertThat(keyCount()).isOne());
        }
    }

    @Test
    void versionOutlivesTheLongestLivedEntryOfItsTagWhicheverThatIs() {
        try (Node node = application.start()) {
            TagCache cache = node.cache("items");
            cache.put("first", "value", tags("news").ttl(Duration.ofMinutes(1)));
            cache.put("first", "value", tags("news").ttl(Duration.ofHours(1)));
            assertThat(secondsOfVersion(node)).isGreaterThanOrEqualTo(3590);

            cache.put("second", "value", tags("news").ttl(Duration.ofMinutes(1)));
            assertThat(secondsOfVersion(node)).isGreaterThanOrEqualTo(3590);

            cache.put("third", "value", tags("news").ttl(Duration.ofHours(2)));
            assertThat(secondsOfVersion(node)).isGreaterThanOrEqualTo(7190);

            // The set outlasts the eviction, and is then long enough for the next entry as it is.
            node.manager().evictTags("news");
            cache.put("first", "value", tags("news").ttl(Duration.ofMinutes(1)));
            cache.put("third", "value", tags("news").ttl(Duration.ofHours(1)));
            assertThat(secondsOfVersion(node)).isGreaterThanOrEqualTo(3590);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"BY_TAG", "BY_CLEAR"})
    void evictionGivesBackEntriesAndTheSetsOfTheirOtherTags(Eviction eviction) {
        try (Node node = application.start()) {
            long before = dataBytes();
            fill(node.cache("items"), 10_000, key -> tags(Eviction.TAG, "item:" + key, "group:" + key % 10));
            await().until(() -> setSize("citems") == 9999);
            long filled = dataBytes() - before;
            assertThat(keyCount()).isGreaterThan(10_000);

            eviction.run(node, "items", "unused");

            // The version of each group may be left to expire.
            await().untilAsserted(() -> assertThat(keyCount()).isLessThan(20));
            await().untilAsserted(() -> assertThat(dataBytes() - before).isLessThan(filled / 4));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anotherNodeSweepsForOneThatHasGone(boolean killed) {
        TcpProxy network = TcpProxy.to(server);
        Node.Builder nodes = Node.on(server).patient().properties("tagcache.key-prefix=app");
        try (network;
                Node other = nodes.start();
                Node clearing = nodes.via(network).start()) {
            fill(clearing.cache("items"), 1000, key -> tags("item:" + key));
            clearing.awaitFills();
            other.manager().evictTags("unrelated");
            Gate ownSweep = network.holdRequest(bytes -> bytes.contains("SSCAN"));

            clearing.cache("items").clear();
            if (killed) {
                await().until(() -> server.admin().exists("app:1:sweeps") == 1);
                network.refuse();
            } else {
                clearing.context().close();
            }

            await().untilAsserted(() -> assertThat(keyCount()).isLessThan(5));
            ownSweep.open();
        }
    }

    @Test
    void sweepSparesEntriesThatWereFilledAfterTheEviction() {
        try (Node node = application
                .properties("tagcache.caches.items.near.enabled=false")
                .start()) {
            TagCache cache = node.cache("items");
            fill(cache, 5000, key -> tags("news"));

            node.manager().evictTags("news");
            fill(cache, 2000, key -> tags("news"));

            await().untilAsserted(() -> assertThat(listed(node, "news")).isEqualTo(2000));
            assertThat(IntStream.range(0, 2000).mapToObj(cache::get)).doesNotContainNull();
            node.manager().evictTags("news");
            await().untilAsserted(() -> assertThat(keyCount()).isLessThan(10));
        }
    }

    @Test
    void setOfABusyTagShrinksAsItsEntriesExpire() {
        try (Node node = application.start()) {
            TagCache cache = node.cache("items");
            cache.put("lasting", "value", tags("busy"));

            fill(cache, 100_000, key -> tags("busy").ttl(Duration.ofSeconds(1)));

            await().untilAsserted(() -> {
                cache.get(UUID.randomUUID(), tags("busy").ttl(Duration.ofMillis(100)), () -> "value");
                assertThat(setSize("tbusy")).isLessThan(2000);
                assertThat(setSize("citems")).isLessThan(2000);
            });
            assertThat(cache.get("lasting", String.class)).isEqualTo("value");
        }
    }

    @Test
    void setShrinksAsItsEntriesAreEvictedByKeyOrMoveToAnotherTag() {
        try (Node node = application.start()) {
            TagCache cache = node.cache("items");
            cache.put("lasting", "value", tags("busy"));

            for (int key = 0; key < 4000; key++) {
                cache.get(key, tags("busy"), () -> "value");
                if (key % 2 == 0) {
                    cache.evict(key);
                } else {
                    cache.put(key, "value", tags("elsewhere"));
                }
            }

            await().untilAsserted(() -> {
                cache.get(UUID.randomUUID(), tags("busy").ttl(Duration.ofMillis(100)), () -> "value");
                assertThat(setSize("tbusy")).isLessThan(1000);
            });
        }
    }

    @Test
    void everythingButTheControlStateExpiresWithTheEntries() {
        try (Node node = application.withoutProperty("tagcache.near.lease").start()) {
            fill(node.cache("items"), 100, key -> tags("news", "item:" + key).ttl(Duration.ofMillis(500)));
        }

        await().untilAsserted(() -> assertThat(server.admin().dbsize()).isOne());
    }

    @Test
    void smallHeapFreesAllEntriesOfAHugeTagInBoundedSteps() {
        try (Node node = application.start();
                NodeProcess small = Node.on(server)
                        .patient()
                        .properties("tagcache.key-prefix=app")
                        .beans(Evictor.class)
                        .fork("-Xmx48m", "-XX:+ExitOnOutOfMemoryError")) {
            node.cache("items").put("original", "value", tags("news"));
            node.awaitFills();
            String[] original = {"app:1:e{kitems:'original'}"};
            for (int from = 0; from < HUGE; from += 10_000) {
                server.admin().eval(COPY_ENTRY, ScriptOutputType.VALUE, original, "" + from, "" + (from + 9999));
            }
            server.resetStats();

            small.call("news");

            assertThat(keyCount()).as("entries left to the background").isGreaterThan(100_000);
            assertThat(node.cache("items").get("original")).isNull();
            await().atMost(Duration.ofMinutes(4)).until(() -> keyCount() < 10);
            assertThat(server.calls("sscan")).as("pages").isGreaterThan(HUGE / 1000);
            assertThat(small.isRunning()).isTrue();
        }
    }

    @Test
    void smallHeapFreesListsOfAThousandTagsInShortSteps() {
        try (NodeProcess small = Node.on(server)
                .patient()
                .properties("tagcache.key-prefix=app")
                .beans(Lists.class)
                .fork("-Xmx256m", "-XX:+ExitOnOutOfMemoryError")) {
            small.call("cache");
            await().until(() -> setSize("tlists") == 499);
            server.resetStats();

            small.call("evict");

            await().atMost(Duration.ofMinutes(4)).until(() -> keyCount() < 10);
            assertThat(small.isRunning()).isTrue();
            assertThat(server.calls("srem") / server.calls("evalsha"))
                    .as("tags in a script")
                    .isLessThan(1000);
        }
    }

    @Test
    void missesAndFillsRunNoScript() {
        try (Node node = application.start()) {
            server.resetStats();

            for (int key = 0; key < 2000; key++) {
                node.cache("items").get(key, tags("news", "item:" + key), () -> "value");
            }

            // What is left is heartbeats, and promotion in bulk.
            assertThat(server.calls("evalsha") + server.calls("eval")).isLessThan(1000);
        }
    }

    @Test
    void fillingMissesBroadcastsNothing() {
        try (Node writer = application.start();
                Node reader = application.start()) {
            writer.cache("items").put("warm", "value");
            assertThat(reader.cache("items").get("warm")).isNotNull();
            server.resetStats();

            for (int key = 0; key < 10_000; key++) {
                writer.cache("items").get(key, tags("news"), () -> "value");
            }

            assertThat(keyCount()).isGreaterThan(10_000);
            assertThat(server.commandCalls()).doesNotContainKeys("publish", "spublish");
        }
    }
}
