package io.tagcache.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A recent entry is judged by the reader's copy of the log, with no versions fetched. */
class ReadByLogTest {

    private static final EntryOptions MANY_TAGS =
            EntryOptions.tags(IntStream.range(0, 20).mapToObj(i -> "tag" + i).toList());

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private final Node.Builder nodes = Node.on(redis).steady().properties("tagcache.caches.far.near.enabled=false");

    /** A script looks at the first 2 KB of an entry, and fetches the rest only if there is more. */
    @Test
    void entriesOfEverySizeAroundTheFirstLookComeBackWhole() {
        try (Node writer = nodes.start();
                Node reader = nodes.start()) {
            TagCache cache = reader.cache("far");
            for (int size = 1800; size < 2100; size++) {
                String value = "x".repeat(size);
                writer.cache("far").put(size, value);
                // After a miss, the next load begins with the script that takes the lock.
                assertThat(cache.get("missing")).isNull();

                assertThat(cache.get(size, () -> "loaded")).isEqualTo(value);
            }
        }
    }

    @Test
    void nodeWithALeaseFetchesTheEntryAloneAndStillSeesItsEviction() {
        try (Node writer = nodes.start();
                Node reader = nodes.start()) {
            writer.cache("far").put("key", "old", MANY_TAGS);
            redis.admin().configResetstat();
            assertThat(reader.cache("far").get("key", MANY_TAGS, () -> "loaded"))
                    .isEqualTo("old");
            assertThat(redis.admin().info("stats")).containsPattern("keyspace_hits:1?\\d\\s");

            writer.manager().evictTags("tag7");

            assertThat(reader.cache("far").get("key")).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nodeWithNoLeaseDoesNotTrustALogThatIsBehind(boolean clustered) {
        // With no notices and a long lease, the reader does not hear of the eviction.
        String[] noChannels = "--user default on nopass ~* resetchannels +@all".split(" ", -1);
        try (Redis deaf = clustered ? RedisCluster.start(noChannels) : RedisServer.start(noChannels);
                Node writer = Node.on(deaf)
                        .patient()
                        .properties("tagcache.key-prefix=app")
                        .start();
                Node reader = Node.on(deaf)
                        .patient()
                        .properties("tagcache.key-prefix=app", "tagcache.near.enabled=false", "tagcache.near.lease=1m")
                        .start()) {
            // The first eviction waits for a lease, during which the writer's heartbeats would do its work.
            writer.manager().evictTags("unrelated");
            writer.cache("far").get("key", MANY_TAGS, () -> "old");
            writer.awaitFills();
            // A load makes the reader catch up.
            reader.cache("far").get("other", () -> "value");
            assertThat(reader.cache("far").get("key", String.class)).isEqualTo("old");

            writer.manager().evictTags("tag7");

            assertThat(reader.cache("far").get("key")).isNull();
        }
    }

    @Test
    void nodeWithNoLeaseFetchesTheEntryAndTheLogsPositionInOneCommand() {
        try (Node node = nodes.properties("tagcache.near.enabled=false").start()) {
            node.cache("far").put("key", "value", MANY_TAGS);
            redis.resetStats();

            assertThat(node.cache("far").get("key", String.class)).isEqualTo("value");

            assertThat(redis.calls("mget")).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oldEntryIsNotRevivedByItsTagsNextVersion(boolean asksForTheLock) {
        try (Node writer = nodes.start()) {
            writer.cache("far").put("key", "old", MANY_TAGS);
            writer.manager().evictTags("tag7");
            writer.cache("far").put("other", "gives the tag a new version", MANY_TAGS);
        }

        try (Node reader = nodes.start()) {
            if (asksForTheLock) {
                // After a miss, the next read goes straight to the script that takes the lock.
                assertThat(reader.cache("far").get("absent")).isNull();
            }
            assertThat(reader.cache("far").get("key", MANY_TAGS, () -> "loaded"))
                    .isEqualTo("loaded");
        }
    }

    @Test
    void entriesOlderThanTheReadersLogAreJudgedByTheirVersions() {
        try (Node writer = nodes.start()) {
            writer.cache("far").put("key", "old", MANY_TAGS);
            writer.manager().evictTags("unrelated");
            try (Node reader = nodes.start()) {
                for (int i = 0; i < 3; i++) {
                    assertThat(reader.cache("far").get("key", MANY_TAGS, () -> "loaded"))
                            .isEqualTo("old");
                }

                writer.manager().evictTags("tag7");
                writer.cache("far").put("other", "gives the tag a new version", MANY_TAGS);

                assertThat(reader.cache("far").get("key", MANY_TAGS, () -> "loaded"))
                        .isEqualTo("loaded");
            }
        }
    }

    @Test
    void nodeThatJoinedAfterAnEvictionDoesNotTrustALogThatBeginsTooLate() {
        try (Node writer = nodes.start()) {
            writer.cache("far").put("key", "old", MANY_TAGS);
            writer.manager().evictTags("tag7");
        }

        try (Node reader = nodes.start()) {
            assertThat(reader.cache("far").get("key")).isNull();
        }
    }
}
