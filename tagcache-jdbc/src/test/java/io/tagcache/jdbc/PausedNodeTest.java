package io.tagcache.jdbc;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PausedNodeTest {

    private static final String PROBE = "select n from probe where id = 1";

    @Test
    void commitsThatWaitForAPausedNodeLeaveThePoolToOthers() {
        Node.Builder builder = TwoNodes.on(Database.H2.fresh());
        Node writer = builder.start();
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                TwoNodes nodes = new TwoNodes(builder.via(proxy).start(), writer).settle()) {
            nodes.cache(PROBE);
            int before = nodes.jdbc.queryForObject(PROBE, Integer.class);
            Gate acknowledgement = proxy.holdRequest(request -> request.contains(":ack:"));

            List<Background<Object>> writers = Stream.generate(
                            () -> Background.run(() -> nodes.transactions.executeWithoutResult(
                                    status -> nodes.jdbc.update("update probe set n = n + 1 where id = 1"))))
                    .limit(5)
                    .toList();

            acknowledgement.awaitReached();
            soon().until(() -> nodes.jdbc.queryForObject(PROBE, Integer.class) == before + writers.size());
            assertThat(writers).noneMatch(Background::isDone);
            acknowledgement.open();
            writers.forEach(Background::join);
            nodes.assertFresh(PROBE);
        }
    }
}
