package io.tagcache.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis fails all nodes at once while one of them evicts. */
class StallTest extends Scene {

    private static final String WAITING = "waiting for other nodes to reconnect";

    private final RedisServer redis = closing(RedisServer.start());
    private final TcpProxy network = closing(TcpProxy.to(redis));

    /** A node waits for the others for a lease and this timeout, which must outlast the stalls of a busy machine. */
    private final Node.Builder nodes = Node.on(redis).properties("tagcache.redis.connect-timeout=30s");

    @Test
    void anEvictionDuringAShortStallReturnsOnlyWhenNoNodeIsStale() {
        Node writer = start(nodes);
        Node reader = start(nodes);
        assertCoherent(writer, reader);
        cache("a", writer, reader);

        redis.admin().clientPause(600);
        int written = write(writer, "a");

        assertThat(read(reader, "a")).isEqualTo(written);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNodeThatIsBackFirstReadsNothingUntilTheWriterHasReplayed(boolean redisComesBackEmpty) {
        Node reader = start(nodes);
        Node writer = start(nodes.via(network));
        assertCoherent(writer, reader);
        cache("a", reader);
        cache("unrelated", reader);

        redis.freeze();
        network.refuse();
        int written = write(writer, "a");
        assertThat(read(reader, "a")).isEqualTo(written);
        if (redisComesBackEmpty) {
            redis.restart();
        } else {
            redis.thaw();
        }
        awaitHeldOrCaching(reader);

        await().during(Duration.ofMillis(300)).atMost(BOUNDED).until(() -> {
            int latest = write(writer, "a");
            return read(reader, "a") == latest && write(writer, "a") == read(reader, "a");
        });
        network.restore();
        awaitCaching(reader);
        assertThat(read(reader, "a")).isEqualTo(stored("a"));
        assertThat(isHit(reader, "unrelated")).isEqualTo(!redisComesBackEmpty);
    }

    @Test
    void anEvictionWaitsForAReconnectThatTakesLongerThanALease() {
        Node reader = start(nodes);
        Node writer = start(nodes.via(network).properties("tagcache.redis.timeout=10s"));
        assertCoherent(writer, reader);
        cache("a", reader);

        // Connecting takes some twenty round trips.
        network.delay(Duration.ofMillis(50));
        network.cut();
        int written = write(writer, "a");

        assertThat(read(reader, "a")).isEqualTo(written);
        network.restore();
    }

    @Test
    void aNodeThatIsBackFirstAlsoWaitsForAWriterThatStartedDuringTheOutage() {
        TcpProxy writersNetwork = closing(TcpProxy.to(redis));
        Node reader = start(nodes.via(network).properties("tagcache.near.lease=3s", "tagcache.redis.timeout=10s"));
        cache("a", reader);
        network.refuse();
        writersNetwork.refuse();
        // A failed attempt to connect names the address.
        await().until(() -> String.valueOf(status(reader).outage()).contains(":" + network.port()));
        Node writer = start(nodes.via(writersNetwork));
        int written = write(writer, "a");

        network.restore();
        awaitHeldOrCaching(reader);

        assertThat(read(reader, "a")).isEqualTo(written);
        writersNetwork.restore();
        awaitCaching(reader);
        assertThat(read(reader, "a")).isEqualTo(written);
    }

    @Test
    void theCacheIsEmptiedIfTheWriterStaysAway() {
        Node reader = start(nodes.properties("tagcache.redis.connect-timeout=1s"));
        Node writer = start(nodes.via(network));
        assertCoherent(writer, reader);
        cache("a", reader);

        redis.freeze();
        network.refuse();
        int written = write(writer, "a");
        redis.thaw();

        awaitCaching(reader);
        assertThat(read(reader, "a")).isEqualTo(written);
        assertThat(warnings("has not come back")).hasSize(1);
    }

    @Test
    void nobodyWaitsForANodeThatHasLeft() {
        Node staying = start(nodes.via(network).properties("tagcache.redis.timeout=10s"));
        Node leaving = start(nodes.via(redis));
        assertCoherent(leaving, staying);
        cache("a", staying);

        network.refuse();
        leaving.close();
        network.restore();

        awaitCaching(staying);
        assertThat(isHit(staying, "a")).isTrue();
    }

    private static void awaitHeldOrCaching(Node node) {
        await().until(() ->
                WAITING.equals(status(node).outage()) || status(node).outage() == null);
    }
}
