package io.tagcache.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Redis answers, but has lost data, gone back in time, or refuses to write. */
class ServerStateTest extends Scene {

    private final RedisServer redis = closing(RedisServer.start());
    private final Node.Builder nodes = patientOn(redis);

    @Test
    void anEvictionAfterFlushallReachesNearCachesThatRedisHasForgotten() {
        Node writer = start(nodes);
        Node reader = start(nodes);
        for (int round = 0; round < 2; round++) {
            cache("a", writer, reader);

            redis.admin().flushall();
            int written = write(writer, "a");

            assertThat(read(reader, "a")).isEqualTo(written);
        }
    }

    @Test
    void flushallDoesNotLetALoadPastTheEvictionThatItErased() {
        Node node = start(nodes);
        Gate gate = new Gate();
        Background<Integer> load = Background.call(() -> read(node, "a", () -> gate.passWith(stored("a"))));
        gate.awaitReached();

        int written = write(node, "a");
        redis.admin().flushall();
        await().until(() -> !redis.keys("*control").isEmpty());
        gate.open();
        load.join();

        assertThat(read(node, "a")).isEqualTo(written);
    }

    @Test
    void aRestartFromAnOlderSnapshotBringsNothingBack() {
        Node node = start(nodes);
        int written = evictAfterASnapshot(node);

        redis.restart();

        awaitCaching(node);
        assertThat(read(node, "a")).isEqualTo(written);
    }

    @Test
    void norDoesOneThatNoNodeWitnessed() {
        Node earlier = start(nodes);
        int written = evictAfterASnapshot(earlier);
        earlier.close();

        redis.restart();

        assertThat(redis.keys("*:e{*")).isNotEmpty();
        assertThat(read(start(nodes), "a")).isEqualTo(written);
    }

    @Test
    void aLogThatHasGoneBackLetsNoLaterLoadThrough() {
        RedisServer server = RedisServer.shared();
        // No heartbeat comes in time to notice.
        Node node = start(patientOn(server).properties("tagcache.near.lease=1m"));
        String control = node.prefix() + ":1:control";
        server.admin().hset(control, "quiet", "0");
        write(node, "a");

        read(node, "a", () -> {
            server.admin().hset(control, "head", "0");
            return stored("a");
        });
        // This eviction gets a number that the entry's stamp has passed already.
        int written = writeWithoutEvicting("a");
        Background.run(() -> node.manager().evictTags("a"));

        await().atMost(BOUNDED).until(() -> read(node, "a") == written);
    }

    @Test
    void entriesOutliveARestartOfTheApplication() {
        Node earlier = start(nodes);
        cache("a", earlier);
        earlier.close();

        assertThat(isHit(start(nodes), "a")).isTrue();
    }

    @Test
    void scriptsThatRedisHasForgottenAreSentAgain() {
        Node writer = start(nodes);
        Node reader = start(nodes);
        cache("a", writer, reader);

        redis.admin().scriptFlush();
        int written = write(writer, "a");

        assertThat(read(reader, "a")).isEqualTo(written);
        assertThat(isHit(writer, "a")).isTrue();
        assertThat(warnings(UNAVAILABLE)).isEmpty();
    }

    @Test
    void hitsAndEvictionsGoOnWhenRedisIsFull() {
        Node writer = start(nodes);
        Node reader = start(nodes);
        List.of("a", "b").forEach(row -> cache(row, writer, reader));
        writer.cache("other").put("key", "old");

        redis.admin().configSet("maxmemory", "1");
        int written = write(writer, "a");
        writer.cache("other").put("key", "new");

        assertThat(read(reader, "a")).isEqualTo(written);
        assertThat(isHit(reader, "a")).isFalse();
        assertThat(reader.cache("other").get("key")).isNull();
        assertThat(warnings("Redis is full")).hasSize(2);
        assertThat(isHit(start(nodes), "b")).isTrue();
        assertThat(warnings(UNAVAILABLE)).isEmpty();

        redis.admin().configSet("maxmemory", "0");
        assertCoherent(writer, reader);
    }

    @Test
    void aServerThatHasBecomeAReplicaIsNotUsed() {
        RedisServer primary = closing(RedisServer.start());
        primary.admin().replicaof(Redis.HOST, redis.port());
        Node node = start(nodes);
        cache("a", node);
        await().until(() -> !primary.keys("*:e{*").isEmpty());
        primary.admin().replicaofNoOne();

        redis.admin().replicaof(Redis.HOST, primary.port());
        int written = write(node, "a");

        assertThat(read(node, "a")).isEqualTo(written);
        await().until(() -> String.valueOf(status(node).outage()).contains("read-only replica"));
        redis.admin().replicaofNoOne();
        awaitCaching(node);
        assertThat(read(node, "a")).isEqualTo(written);
    }

    @Test
    void aServerThatRefusesWritesIsNotReadEither() {
        Node writer = start(nodes);
        Node reader = start(nodes);
        cache("a", writer, reader);

        redis.admin().configSet("min-replicas-to-write", "1");
        int written = write(writer, "a");

        await().until(() -> read(reader, "a") == written);
        assertThat(status(reader).outage()).isNotNull();
        redis.admin().configSet("min-replicas-to-write", "0");
        awaitCaching(writer);
        assertThat(read(writer, "a")).isEqualTo(written);
    }

    private int evictAfterASnapshot(Node node) {
        cache("a", node);
        redis.admin().save();
        return write(node, "a");
    }
}
