package io.tagcache.promise;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class ClearAllTest {

    private static Node.Builder on(Redis redis) {
        return Node.on(redis).patient().properties("tagcache.near.lease=400ms");
    }

    private static void fill(Node node, String cache) {
        await().until(() -> node.cache(cache).get(1, () -> "old") != null
                && node.cache(cache).get(1) != null);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRestartedNodeEmptiesCachesThatItHasNeverUsedAndNoOtherApplications(boolean cluster) {
        Redis redis = cluster ? RedisCluster.shared() : RedisServer.shared();
        Node.Builder application = on(redis);
        try (Node running = application.start();
                Node restarted = application.start();
                Node unrelated = on(redis).start()) {
            List.of(running, unrelated).forEach(node -> fill(node, "books"));
            Gate loading = new Gate();
            Background<String> load =
                    Background.call(() -> running.cache("slow").get(1, () -> loading.passWith("old")));
            loading.awaitReached();

            restarted.manager().clearAll();
            loading.open();
            load.join();

            assertThat(running.cache("books").get(1)).isNull();
            assertThat(running.cache("slow").get(1)).isNull();
            assertThat(unrelated.cache("books").get(1)).isNotNull();
            fill(running, "books");
        }
    }

    @Test
    void itWaitsForANodeThatCannotHearOfIt() {
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared())) {
            Node.Builder application = Node.on(RedisServer.shared());
            try (Node clearing = application.start();
                    Node deaf = application.via(proxy).start()) {
                clearing.manager().evictTags("until the first lease has passed");
                fill(deaf, "books");
                proxy.blackHole();

                clearing.manager().clearAll();

                assertThat(deaf.cache("books").get(1)).isNull();
            }
        }
    }

    @Test
    void theMemoryOfTheCachesThatTheNodeKnowsIsGivenBack() {
        RedisServer redis = RedisServer.shared();
        try (Node node = on(redis).start()) {
            String entries = node.prefix() + ":1:e{*";
            IntStream.range(0, 200).forEach(key -> node.cache("books").get(key, () -> "old"));

            node.manager().clearAll();

            assertThat(node.cache("books").get(1)).isNull();
            await().until(() -> redis.keys(entries).isEmpty());
        }
    }

    @Test
    void inATransactionItHidesEverythingAndTakesEffectAtTheCommit() {
        try (Node node = Node.local().jdbc().start()) {
            TransactionTemplate transactions = new TransactionTemplate(node.bean(PlatformTransactionManager.class));
            fill(node, "books");
            Runnable clear = () -> {
                node.manager().clearAll();
                assertThat(node.cache("books").get(1)).isNull();
                assertThat(Background.call(() -> node.cache("books").get(1)).join())
                        .isNotNull();
            };

            transactions.executeWithoutResult(status -> {
                clear.run();
                status.setRollbackOnly();
            });
            transactions.executeWithoutResult(status -> clear.run());

            assertThat(node.cache("books").get(1)).isNull();
            fill(node, "books");
        }
    }

    @Test
    void itHidesFromItsTransactionTheCachesThatTheNodeHasYetToUse() {
        Node.Builder application = on(RedisServer.shared()).jdbc();
        try (Node running = application.start();
                Node restarted = application.start()) {
            fill(running, "books");
            await().until(() ->
                    !RedisServer.shared().keys(running.prefix() + ":1:e{*").isEmpty());

            new TransactionTemplate(restarted.bean(PlatformTransactionManager.class)).executeWithoutResult(status -> {
                restarted.manager().clearAll();
                assertThat(restarted.cache("books").get(1)).isNull();
            });

            assertThat(running.cache("books").get(1)).isNull();
        }
    }

    @Test
    void inAnOutageItIsReplayed() {
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared())) {
            Node.Builder application = on(RedisServer.shared());
            proxy.refuse();
            try (Node running = application.start();
                    Node cutOff = application.via(proxy).start()) {
                fill(running, "books");

                cutOff.manager().clearAll();
                assertThat(running.cache("books").get(1)).isNotNull();
                proxy.restore();

                await().until(() -> running.cache("books").get(1) == null);
            }
        }
    }
}
