package io.tagcache.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.EntryOptions;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A recent entry is judged by the reader's copy of the log, with no versions fetched. */
class ReadByLogTest {

    private static final EntryOptions MANY_TAGS =
            EntryOptions.tags(IntStream.range(0, 20).mapToObj(i -> "tag" + i).toList());

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private final Node.Builder nodes = Node.on(redis).properties("tagcache.caches.far.near.enabled=false");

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

    @Test
    void nodeWithNoLeaseDoesNotTrustALogThatIsBehind() {
        try (TcpProxy network = TcpProxy.to(redis);
                Node writer = nodes.start();
                Node reader = nodes.via(network)
                        .properties(
                                "tagcache.near.enabled=false", "tagcache.near.lease=1m", "tagcache.redis.timeout=30s")
                        .start()) {
            writer.cache("far").put("key", "old", MANY_TAGS);
            assertThat(reader.cache("far").get("key", String.class)).isEqualTo("old");
            Gate notice = network.holdReply(reply -> reply.contains("message") && reply.contains("tag7"));

            writer.manager().evictTags("tag7");

            assertThat(reader.cache("far").get("key")).isNull();
            notice.open();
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
