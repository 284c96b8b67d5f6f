package io.tagcache.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.internal.store.StoreStatus;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class NodeIdentityTest extends Scene {

    /** Nodes that are restored from one snapshot of a stopped node would otherwise share a lease. */
    @Test
    void nodeHasANewIdAtEachStart() {
        Node.Builder nodes = patientOn(RedisServer.shared());
        Node other = start(nodes);
        Node node = start(nodes);
        String before = idOf(node);

        node.context().stop();
        node.context().start();

        assertThat(idOf(node)).isNotEqualTo(before);
        assertCoherent(other, node);
        assertCoherent(node, other);
    }

    private static String idOf(Node node) {
        return await().until(
                        () -> status(node).nodes().stream()
                                .filter(StoreStatus.Node::self)
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow()
                .id();
    }
}
