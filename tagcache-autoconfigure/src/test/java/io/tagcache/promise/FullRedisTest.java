package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.promise.Fills.fill;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis drops keys of its own choosing when it is full. */
class FullRedisTest {

    private static final int HOT = 50;

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "allkeys-random", "volatile-ttl"})
    void hotEntriesAreEvictedAfterRedisHasDroppedTheKeysOfTheirTag(String policy) {
        try (RedisServer server = RedisServer.start("--maxmemory", "4mb", "--maxmemory-policy", policy)) {
            Node.Builder application = Node.on(server).patient().properties("tagcache.key-prefix=app");
            try (Node reader = application.start();
                    Node writer = application.start()) {
                TagCache cache = reader.cache("items");
                await().until(() -> {
                    fill(cache, HOT, key -> tags("news"));
                    return server.admin().exists("app:1:s{tnews}") == 1;
                });
                List<String> entries = server.keys("app:1:e*");

                String filler = "x".repeat(500);
                await().until(() -> {
                    server.admin().touch(entries.toArray(String[]::new));
                    IntStream.range(0, 500).forEach(i -> server.admin().setex("" + UUID.randomUUID(), 86_400, filler));
                    return server.admin().exists("app:1:s{tnews}", "app:1:v{tnews}") < 2;
                });
                writer.manager().evictTags("news");

                assertThat(IntStream.range(0, HOT).mapToObj(cache::get)).containsOnlyNulls();
                assertThat(IntStream.range(0, HOT).mapToObj(writer.cache("items")::get))
                        .containsOnlyNulls();
            }
        }
    }
}
