package io.tagcache.internal.actuate;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.tagcache.CacheScope;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class EvictionHistoryTest {

    private static Node.Builder on(Redis redis) {
        return Node.on(redis).steady();
    }

    @Test
    void theOverviewListsTheEvictionsOfAllNodesWithTheirTagsAndTimes() {
        Node.Builder application = on(RedisServer.shared());
        try (Node first = application.start();
                Node second = application.start()) {
            Instant before = Instant.now().minusMillis(1);
            first.manager().evictTags("article:1", "größe {1}");
            second.cache("a:b").clear();
            first.cache("books").evict("x");

            try (Node later = application.start()) {
                List<ShownEviction> recent = recent(later);

                assertThat(recent).hasSize(3);
                assertThat(recent.get(0).keys()).contains(new EntryName("books", "'x'"));
                assertThat(recent.get(1).caches()).containsExactly("a:b");
                assertThat(recent.get(2).tags()).containsExactly("article:1", "größe {1}");
                assertThat(Instant.parse(recent.get(2).at())).isBetween(before, Instant.now());
                assertThat(((Inspector.Tag) endpoint(later)
                                        .read("article:1", null, null)
                                        .getBody())
                                .lastEvictedAt())
                        .isEqualTo(recent.get(2).at());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theListIsBounded(boolean local) {
        try (Node node = (local ? Node.local() : on(RedisServer.shared())).start()) {
            IntStream.range(0, 60).forEach(i -> node.manager().evictTags("tag:" + i));
            node.manager()
                    .evictTags(
                            IntStream.range(0, 130).mapToObj(i -> "many:" + i).toList());

            assertThat(recent(node)).hasSize(50);
            assertThat(recent(node).get(0).tags()).hasSize(100);
            assertThat(recent(node).get(0).notShown()).isEqualTo(30);
            assertThat(recent(node).get(1).tags()).containsExactly("tag:59");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anotherNodeSaysWhichTagEvictedAnEntryBeforeAndAfterItIsSwept(boolean cluster) {
        Redis redis = cluster ? RedisCluster.shared() : RedisServer.shared();
        Node.Builder application = on(redis);
        try (Node asked = application.start();
                Node evictor = application.bean(CacheScope.class, () -> "acme").start()) {
            evictor.manager().evictTags("earlier");
            asked.cache("pages")
                    .get("home", tags("earlier"), () -> asked.cache("authors").get(3L, tags("author:3"), () -> "Ada"));
            evictor.cache("scoped").get(7L, tags("other", "author:3"), () -> "value");
            asked.awaitFills();
            evictor.awaitFills();

            evictor.manager().evictTags("unrelated", "author:3");

            assertThat(evictedBy(asked, "pages", "home").tags()).containsExactly("author:3");
            assertThat(evictedBy(asked, "scoped", "7").tags()).containsExactly("author:3");
            await().until(() ->
                    redis.keys(asked.prefix() + ":1:e{*").isEmpty() && evictedBy(asked, "pages", "home") != null);
            assertThat(evictedBy(asked, "pages", "home").tags()).containsExactly("author:3");
            assertThat(evictedBy(asked, "scoped", "7").tags()).containsExactly("author:3");
            assertThat(evictedBy(asked, "pages", "never")).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theEvictionOfATagAKeyACacheOrEverythingIsToldApart(boolean local) {
        try (Node node = (local
                        ? Node.local()
                        : Node.on(RedisServer.shared()).patient().properties("tagcache.near.lease=200ms"))
                .start()) {
            List.of("tag", "key", "cache", "all")
                    .forEach(name -> node.cache(name).get(1L, tags(name), () -> "value"));
            node.awaitFills();
            node.manager().evictTags("tag");
            node.cache("key").evict(1L);
            node.cache("cache").clear();

            assertThat(evictedBy(node, "tag", "1").tags()).containsExactly("tag");
            assertThat(evictedBy(node, "key", "1").keys()).hasSize(1);
            assertThat(evictedBy(node, "cache", "1").caches()).containsExactly("cache");
            node.manager().clearAll();
            assertThat(evictedBy(node, "all", "1").all()).isTrue();
        }
    }

    @Test
    void theNotesOnSweptEntriesAreBounded() {
        RedisServer redis = RedisServer.shared();
        try (Node node = on(redis).start()) {
            List<Integer> keys = IntStream.range(0, 1500).boxed().toList();
            String tag = "x".repeat(190);
            node.cache("c").getAll(keys, key -> tags(tag + key), missing -> null);
            node.manager().evictTags(keys.stream().map(key -> tag + key).toList());
            String control = node.prefix() + ":1:control";

            await().until(() ->
                    node.bean(DefaultTagCacheManager.class).store().status().sweepBacklog() == 0
                            && redis.admin().hexists(control, "~31"));

            List<String> notes = redis.admin().hkeys(control).stream()
                    .filter(field -> field.matches("~[0-9]+"))
                    .toList();
            assertThat(notes).hasSize(32).allMatch(field -> redis.admin().hstrlen(control, field) <= 8192);
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void eachEvictionIsOneDebugLineThatATagCannotBreak(CapturedOutput output) {
        Logger logger = (Logger) LoggerFactory.getLogger("io.tagcache.internal.core");
        logger.setLevel(Level.DEBUG);
        try (Node node = Node.local().start()) {
            node.manager().evictTags("article:1", "two\nlines");
            node.cache("books").clear();
            node.manager().clearAll();
        } finally {
            logger.setLevel(null);
        }

        assertThat(output.getAll())
                .contains("Evicted [article:1, two%000alines]", "Evicted [cache books]", "Evicted [everything");
    }

    private static TagCacheEndpoint endpoint(Node node) {
        return new TagCacheEndpoint(node.bean(DefaultTagCacheManager.class));
    }

    private static List<ShownEviction> recent(Node node) {
        return ((Overview) endpoint(node).read(null, null, null).getBody()).recentEvictions();
    }

    private static ShownEviction evictedBy(Node node, String cache, String key) {
        return ((TagCacheEndpoint.Problem) endpoint(node).read(null, cache, key).getBody()).evictedBy();
    }
}
