package io.tagcache.topology;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.tagcache.outage.Scene;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisSentinel;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SentinelTest extends Scene {

    private final RedisSentinel redis = closing(RedisSentinel.start());
    private final Node.Builder nodes = patientOn(redis);

    @Test
    void whatTheReplicaMissedStaysEvictedAfterThePrimaryIsKilled() {
        Node writer = start(nodes);
        Node other = start(nodes);
        cache("a", writer, other);
        RedisServer primary = redis.master();
        Replication.stall(primary, redis.replica());
        int written = write(writer, "a");

        try (Traffic traffic = new Traffic(writer, other)) {
            traffic.awaitDeliveries(50);
            primary.kill();
            awaitOutage(writer);
            awaitCaching(writer, other);
            traffic.awaitDeliveries(50);
        }

        assertThat(read(other, "a")).isEqualTo(written);
        assertThat(status(other).kind()).isEqualTo("sentinel");
    }

    @Test
    void nodesLeaveAPrimaryThatHasBeenReplacedWhileItStillTakesWrites() {
        Node writer = start(nodes);
        Node other = start(nodes);
        RedisServer old = redis.master();

        try (Traffic traffic = new Traffic(writer, other)) {
            traffic.awaitDeliveries(50);
            redis.failOver();
            await().until(() -> old.admin().pubsubChannels("*log").isEmpty());
            assertThat(old.isMaster()).isTrue();
            traffic.awaitDeliveries(50);
        }

        assertCoherent(writer, other);
    }

    @Test
    void sentinelsMayFailForAsLongAsThePrimaryIsKnownToBeThePrimary() {
        redis.sentinels().get(0).freeze();
        Node node = start(nodes.properties(
                "tagcache.redis.timeout=2s", "tagcache.redis.connect-timeout=5s", "spring.data.redis.database=3"));
        assertThat(status(node).outage()).isNull();
        cache("a", node);
        RedisServer replica = redis.servers().get(1);
        assertThat(redis.servers().get(0).info("db3")).isNotEmpty();

        redis.sentinels().get(1).kill();
        redis.sentinels().get(0).kill();
        await().during(Duration.ofMillis(1200)).until(() -> isHit(node, "a"));
        assertThat(logged(Level.WARN)).isEmpty();

        // As the other side of a partition would, which the last sentinel knows nothing of.
        replica.admin().replicaofNoOne();
        await().until(() -> !warnings("fewer than half of the sentinels").isEmpty());
        assertThat(isHit(node, "a")).isFalse();

        start(nodes.properties(
                "spring.data.redis.sentinel.master=misspelt",
                "spring.data.redis.sentinel.nodes=" + redis.sentinels().get(2).address()));
        assertThat(warnings("spring.data.redis.sentinel.master")).hasSize(1);
    }
}
