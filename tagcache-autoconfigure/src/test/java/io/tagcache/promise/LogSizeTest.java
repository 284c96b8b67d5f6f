package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The log drops its oldest records, and only what they alone say. */
class LogSizeTest {

    private static final String CONTROL = "app:1:control";

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final Node node =
            Node.on(redis).steady().properties("tagcache.key-prefix=app").start();

    private long field(String name) {
        return Long.parseLong(redis.admin().hget(CONTROL, name));
    }

    @Test
    void logStaysWithinItsCap() {
        node.manager().evictTags("early");

        Eviction.floodLog(node);

        assertThat(field("bytes")).isBetween(7L << 20, 8L << 20);
        assertThat(redis.admin().hlen(CONTROL)).isLessThan(70_000);
        assertThat(redis.admin().hexists(CONTROL, "@tearly")).isFalse();
    }

    @Test
    void loadThatOutlastsTheRecordsOfOtherTagsIsCached() {
        try (Node brisk =
                Node.on(redis).patient().properties("tagcache.key-prefix=app").start()) {
            PausedLoad load = PausedLoad.of(brisk.cache("items"), "key", tags("news"), () -> "value");
            brisk.manager().evictTags("unrelated");

            // The record gets a time long ago, and the next heartbeat drops it.
            redis.admin().hset(CONTROL, "#1", "\0".repeat(Long.BYTES) + "tunrelated");
            await().until(() -> field("floor") == 1);
            load.finish();
            brisk.awaitFills();

            assertThat(node.cache("items").get("key", String.class)).isEqualTo("value");
        }
    }

    @Test
    void droppingAnEarlierEvictionOfATagLeavesTheLaterOneToFence() {
        node.manager().evictTags("news");
        long earlier = field("head");
        Eviction.floodLog(node, 5);
        PausedLoad load = PausedLoad.of(node.cache("items"), "key", tags("news"), () -> "old");
        long stamp = field("head");
        node.manager().evictTags("news");

        while (field("floor") < earlier) {
            Eviction.floodLog(node, 1);
        }
        load.finish();

        assertThat(field("floor")).as("the log still reaches back to the load").isLessThan(stamp);
        assertThat(redis.keys("app:1:e{*")).isEmpty();
    }
}
