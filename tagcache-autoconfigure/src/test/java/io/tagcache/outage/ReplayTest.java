package io.tagcache.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One node loses its way to Redis, while another keeps it. */
class ReplayTest extends Scene {

    private final RedisServer redis = RedisServer.shared();
    private final TcpProxy network = closing(TcpProxy.to(redis));
    private final Node.Builder nodes = patientOn(redis);
    private final Node other = start(nodes);

    @Test
    void keptEvictionsAreMergedAndLeaveOtherEntriesAlone() {
        Node node = start(nodes.via(network));
        List.of("a", "b", "untouched").forEach(row -> cache(row, node, other));
        disconnect(node);

        for (int i = 0; i < 1000; i++) {
            write(node, i % 2 == 0 ? "a" : "b");
        }
        assertThat(status(node).undelivered()).isEqualTo(2);
        network.restore();

        await().until(() -> read(other, "a") == 500 && read(other, "b") == 500);
        awaitCaching(node);
        assertThat(status(node).undelivered()).isZero();
        assertThat(isHit(node, "untouched")).isTrue();
    }

    @Test
    void evictionsOfKeysOverwritesAndClearsAreKeptToo() {
        Node node = start(nodes.via(network));
        List<String> caches = List.of("evicted", "overwritten", "updated", "cleared");
        caches.forEach(name -> other.cache(name).put("key", "old"));
        disconnect(node);

        node.cache("evicted").evict("key");
        node.cache("overwritten").put("key", "new");
        node.cache("updated").update("key", String.class, old -> "new");
        node.cache("cleared").clear();
        network.restore();

        await().until(() -> caches.stream().allMatch(name -> other.cache(name).get("key") == null));
    }

    @Test
    void theNodeReadsNothingUntilItsReplayIsOver() {
        Node node = start(nodes.via(network).properties("tagcache.redis.timeout=1m"));
        cache("replayed", node, other);
        disconnect(node);
        int written = write(node, "replayed");

        Gate replay = network.holdRequest(request -> request.contains("treplayed"));
        network.restore();
        replay.awaitReached();

        assertThat(status(node).outage()).isNotNull();
        assertThat(read(node, "replayed")).isEqualTo(written);
        replay.open();
        awaitCaching(node);
        assertThat(read(node, "replayed")).isEqualTo(written);
    }

    @Test
    void aReplayThatIsCutOffIsRepeated() {
        Node node = start(nodes.via(network));
        cache("replayed", node, other);
        disconnect(node);
        int written = write(node, "replayed");

        Gate replay = network.holdRequest(request -> request.contains("treplayed"));
        network.restore();
        replay.awaitReached();
        network.cut();

        awaitCaching(node);
        assertThat(read(node, "replayed")).isEqualTo(written);
        replay.open();
    }

    @Test
    void anEvictionThatIsLostOnItsWayIsReplayed() {
        Node node = start(withDefaultTimeouts(nodes).via(network));
        cache("a", node, other);

        network.blackHole();
        int written = write(node, "a");
        assertThat(read(node, "a")).isEqualTo(written);
        network.restore();

        await().until(() -> read(other, "a") == written);
    }

    @Test
    void anEvictionRidesOutADroppedConnection() {
        Node node = start(nodes.via(network));
        cache("dropped", node, other);
        KeptEvictions kept = closing(new KeptEvictions());
        Gate firstAttempt = network.holdRequest(request -> request.contains("tdropped"));
        Background<Boolean> delivered = Background.call(() -> kept.delivers("dropped", () -> write(node, "dropped")));
        firstAttempt.awaitReached();

        network.cut();

        assertThat(delivered.join()).isTrue();
        assertThat(read(other, "dropped")).isEqualTo(stored("dropped"));
        firstAttempt.open();
    }

    @Test
    void everythingIsEvictedIfTooMuchWasKept() {
        Node node = start(nodes.via(network).properties("tagcache.redis.max-undelivered=10"));
        List.of("first", "last").forEach(row -> cache(row, node, other));
        disconnect(node);

        write(node, "first");
        IntStream.range(0, 1000).forEach(i -> write(node, "row" + i));
        write(node, "last");
        assertThat(status(node).undelivered()).isEqualTo(10);
        network.restore();

        await().until(() -> read(other, "first") == 1 && read(other, "last") == 1);
        assertCoherent(node, other);
    }

    @Test
    void aFullQueueIsReplayedWhole() {
        Node node = start(nodes.via(network));
        List.of("row0", "row99999", "untouched").forEach(row -> cache(row, node, other));
        disconnect(node);

        IntStream.range(0, 100_000).forEach(i -> write(node, "row" + i));
        network.restore();

        awaitCaching(node);
        assertThat(List.of(read(node, "row0"), read(node, "row99999"))).containsOnly(1);
        assertThat(isHit(node, "untouched")).isTrue();
    }

    @Test
    void keptEvictionsAreTriedOnceMoreAtShutdown() {
        Node node = start(nodes.via(network));
        cache("a", node, other);
        network.refuse();
        int written = write(node, "a");

        network.restore();
        node.close();

        await().until(() -> read(other, "a") == written);
        assertThat(logged(Level.ERROR)).isEmpty();
    }

    @Test
    void evictionsThatDieWithTheNodeAreLogged() {
        Node node = start(nodes.via(network));
        disconnect(node);
        write(node, "a");

        node.close();

        assertThat(logged(Level.ERROR)).singleElement().asString().contains("could not be delivered", "lost: 1");
    }

    @Test
    void aLoadThatSpansAnOutageDoesNotReviveWhatWasEvictedElsewhere() {
        Node node = start(nodes.via(network));
        Gate gate = new Gate();
        Background<Integer> load = Background.call(() -> read(node, "a", () -> gate.passWith(stored("a"))));
        gate.awaitReached();
        disconnect(node);

        int written = write(other, "a");
        network.restore();
        awaitCaching(node);
        gate.open();
        load.join();

        assertThat(List.of(read(node, "a"), read(other, "a"))).containsOnly(written);
    }

    @Test
    void aFillThatArrivesLongAfterItsNodeGaveUpRevivesNothing() {
        Node node = start(withDefaultTimeouts(nodes).via(network).properties("tagcache.lock.expiry=10m"));
        cache("other", node);
        Gate late = network.holdRequest(request -> request.matches("(?s).*\r\nSET\r\n[^\n]*\n[^\r]*:1:e\\{.*"));
        read(node, "a");
        late.awaitReached();
        int written = write(other, "a");
        awaitCaching(node);
        int connections = Integer.parseInt(redis.info("connected_clients"));

        late.open();

        await().until(() -> Integer.parseInt(redis.info("connected_clients")) < connections);
        assertThat(read(other, "a")).isEqualTo(written);
    }

    private void disconnect(Node node) {
        network.refuse();
        awaitOutage(node);
    }
}
