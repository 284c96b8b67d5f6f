package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisServer;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Applications on one Redis share nothing unless they share a key prefix. */
class KeyPrefixTest {

    private static Node start(Redis redis, String prefix) {
        return Node.on(redis)
                .properties("tagcache.key-prefix=" + prefix, "tagcache.near.enabled=false")
                .patient()
                .properties("tagcache.near.lease=200ms")
                .start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-other", ":1", "*"})
    void applicationsKeepTheirEntriesTagsAndLocksApart(String suffix) {
        String prefix = "app-" + UUID.randomUUID();
        try (Node shop = start(RedisServer.shared(), prefix);
                Node blog = start(RedisServer.shared(), prefix + suffix)) {
            PausedLoad load = PausedLoad.of(shop.cache("items"), "key", tags(Eviction.TAG), () -> "shop");
            assertThat(blog.cache("items").get("key", tags(Eviction.TAG), () -> "blog"))
                    .isEqualTo("blog");
            blog.manager().evictTags(Eviction.TAG);
            load.finish();

            for (Eviction eviction : Eviction.values()) {
                eviction.run(blog, "items", "key");
                assertThat(shop.cache("items").get("key", String.class))
                        .as("%s", eviction)
                        .isEqualTo("shop");
            }
        }
    }

    @Test
    void everyKeyStartsWithThePrefix() {
        try (RedisServer server = RedisServer.start();
                Node node = start(server, "shop")) {
            node.cache("items").put("key", "value", tags("news"));
            PausedLoad load = PausedLoad.of(node.cache("items"), "loading", tags(), () -> "value");

            assertThat(server.keys("*")).isNotEmpty().allMatch(key -> key.startsWith("shop:"));
            load.finish();
        }
    }
}
