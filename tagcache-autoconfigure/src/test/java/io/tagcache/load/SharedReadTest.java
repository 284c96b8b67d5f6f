package io.tagcache.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Callers of one key share a read from Redis, but never take an answer that is older than their call. */
class SharedReadTest {

    @Test
    void callersThatArriveAfterAnEvictionDoNotTakeTheAnswerOfAnEarlierRead() {
        Node.Builder application = Node.on(RedisServer.shared()).steady().properties("tagcache.near.enabled=false");
        try (TcpProxy network = TcpProxy.to(RedisServer.shared());
                Node writer = application.start();
                Node reader = application.via(network).start()) {
            TagCache cache = reader.cache("items");
            writer.cache("items").put("key", "the old value");
            cache.get("key");
            Gate reply = network.holdReply(bytes -> bytes.contains("the old value"));
            CompletableFuture<?> early = cache.retrieve("key");
            reply.awaitReached();
            // With the notice, the node would itself find the early answer invalid.
            Gate notice = network.holdReply(bytes -> bytes.contains(":log"));

            writer.cache("items").evict("key");
            List<CompletableFuture<?>> late = Stream.<CompletableFuture<?>>generate(() -> cache.retrieve("key"))
                    .limit(10)
                    .toList();
            reply.open();

            assertThat(early.join()).isNotNull();
            assertThat(late).allMatch(call -> call.join() == null);
            notice.open();
        }
    }
}
