package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The near cache stays within its bytes, and its copies expire with their entries. */
@Timeout(120)
class NearCacheTest {

    private final RedisServer server = RedisServer.shared();

    static class Glutton implements NodeProcess.Commands {

        private final TagCache cache;

        Glutton(TagCacheManager manager) {
            this.cache = manager.getCache("items");
        }

        @Override
        public String run(String count) {
            for (int key = 0; key < Integer.parseInt(count); key++) {
                Object value = key % 2 == 0 ? "x".repeat(100_000) : new byte[100_000];
                cache.get(key, () -> value);
            }
            return "filled";
        }
    }

    @Test
    void nearCacheHoldsNoMoreThanItsSizeAcrossAllCaches() {
        try (Node node = Node.on(server)
                .patient()
                .properties("tagcache.near.max-size=1MB", "tagcache.near.lease=1m")
                .start()) {
            IntStream.range(0, 400).forEach(key -> node.cache("cache" + key % 4).get(key, () -> "x".repeat(10_000)));
            node.awaitFills();
            server.lose(node.prefix() + ":1:e*");

            long near = IntStream.range(0, 400)
                    .filter(key -> node.cache("cache" + key % 4).get(key) != null)
                    .count();

            assertThat(near).isBetween(10L, 1024 * 1024 / 10_000L);
        }
    }

    @Test
    void keysWithOneHashCodeEachGetTheirOwnNearCopy() {
        List<String> keys = List.of("AaAa", "AaBB", "BBAa", "BBBB");
        try (Node node =
                Node.on(server).patient().properties("tagcache.near.lease=1m").start()) {
            keys.forEach(key -> node.cache("items").get(key, () -> key));
            node.awaitFills();
            server.lose(node.prefix() + ":1:e*");

            assertThat(keys.stream().map(key -> node.cache("items").get(key, String.class)))
                    .containsExactlyElementsOf(keys);
        }
    }

    @Test
    void smallHeapSurvivesValuesOfSeveralTimesItsSize() {
        try (NodeProcess node = Node.local()
                .properties("tagcache.near.max-size=8MB")
                .beans(Glutton.class)
                .fork("-Xmx48m", "-XX:+ExitOnOutOfMemoryError")) {
            assertThat(node.call("2000")).isEqualTo("filled");
        }
    }

    @Test
    void copyOfAnEntryThatIsAboutToExpireExpiresWithIt() {
        Node.Builder application = Node.on(server).patient();
        try (Node writer = application.start();
                Node reader = application.start()) {
            writer.cache("items").get("key", tags().ttl(Duration.ofSeconds(3)), () -> "value");
            writer.awaitFills();
            String entry = server.keys(writer.prefix() + ":1:e*").get(0);
            await().until(() -> server.admin().pttl(entry) < 1500);
            reader.cache("items").get("key");

            // Nodes agree on the time only to within a round trip, so this expires a little later than the entry.
            String later = writer.prefix() + ":later";
            server.admin().psetex(later, Math.max(0, server.admin().pttl(entry)) + 300, "");
            await().until(() -> server.admin().exists(later) == 0);

            assertThat(reader.cache("items").get("key")).isNull();
        }
    }

    @Test
    void aLoadedRecordIsDecodedOnceForItsCheckAndItsNearCopy() {
        try (Node node = Node.on(RedisServer.shared()).steady().start()) {
            Counted loaded = node.cache("records").get(1, () -> new Counted("a"));

            assertThat(node.cache("records").get(1, Counted.class))
                    .isEqualTo(loaded)
                    .isNotSameAs(loaded);
            assertThat(Counted.built).hasValue(2);
        }
    }

    record Counted(String name) {
        static final AtomicInteger built = new AtomicInteger();

        Counted {
            built.incrementAndGet();
        }
    }
}
