package io.tagcache.internal.actuate;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.entry;

import io.micrometer.core.instrument.MeterRegistry;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Each reason for not storing a value is counted, under the same name in the meters and in the endpoint. */
class NotStoredTest {

    private static Node node;
    private static Methods methods;

    static class Methods {

        @CacheTagged(cache = "condition", condition = "#id > 0")
        String conditional(int id) {
            return "value";
        }

        @CacheTagged(cache = "unless", unless = "#result.empty")
        String vetoed() {
            return "";
        }

        @CacheTagged(cache = "no-result-for-tags", tags = "title:#{#result}")
        Optional<String> notFound() {
            return Optional.empty();
        }

        @CacheTagged(cache = "tag-failed", tags = "part:#{#text.substring(5)}")
        String badTag(String text) {
            return "value";
        }

        @CacheTagged(cache = "unreliable-key")
        String byObject(Object key) {
            return "value";
        }

        @CacheTagged(cache = "unstorable")
        Supplier<String> lambda() {
            return () -> "value";
        }

        @CacheTagged(tags = "thread:#{T(Thread).currentThread().getName()}")
        String scoped() {
            return "value";
        }
    }

    @BeforeAll
    static void start() {
        node = Node.on(RedisServer.shared())
                .steady()
                .jdbc()
                .actuator()
                .beans(Methods.class)
                .properties("tagcache.caches.null-value.cache-null-values=false")
                .start();
        methods = node.bean(Methods.class);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    /** Each cache is named after the one reason that it is to count. */
    private static void assertCounted(Node on, String... reasons) {
        for (String reason : reasons) {
            await().untilAsserted(() ->
                    assertThat(overview(on).caches().get(reason).notStored()).containsExactly(entry(reason, 1L)));
            assertThat(on.bean(MeterRegistry.class)
                            .get("tagcache.not.stored")
                            .tags("cache", reason, "reason", reason)
                            .functionCounter()
                            .count())
                    .isOne();
        }
    }

    private static Overview overview(Node of) {
        return (Overview) new TagCacheEndpoint(of.bean(DefaultTagCacheManager.class))
                .read(null, null, null)
                .getBody();
    }

    @Test
    void whatAnAnnotationLeavesOut() {
        methods.conditional(0);
        methods.conditional(1);
        methods.vetoed();
        methods.notFound();

        assertCounted(node, "condition", "unless", "no-result-for-tags");
    }

    @Test
    void whatCannotBeCached() {
        node.cache("unsafe-load").get(1, () -> methods.badTag("a"));
        methods.byObject(new Object());
        methods.lambda();
        node.cache("null-value").get(1, () -> null);
        node.cache("scope").get(1, methods::scoped);
        assertThatIllegalStateException()
                .isThrownBy(() -> node.cache("exception").getAll(List.of(1), key -> tags(), keys -> {
                    throw new IllegalStateException();
                }));

        assertCounted(
                node, "unsafe-load", "tag-failed", "unreliable-key", "unstorable", "null-value", "scope", "exception");
    }

    @Test
    void whatMayAlreadyBeOutOfDate() {
        node.cache("evicted-while-loading").get(1, tags("raced"), () -> {
            node.manager().evictTags("raced");
            return "value";
        });
        TransactionTemplate transactions = new TransactionTemplate(node.bean(PlatformTransactionManager.class));
        transactions.executeWithoutResult(status -> {
            node.cache("transaction").get(1, () -> "value");
            status.setRollbackOnly();
        });
        transactions.setIsolationLevel(TransactionDefinition.ISOLATION_READ_UNCOMMITTED);
        transactions.execute(status -> node.cache("unknown-age").get(1, () -> "value"));

        assertCounted(node, "evicted-while-loading", "transaction", "unknown-age");
    }

    @Test
    void whatIsLoadedInAnOutage() {
        try (TcpProxy unreachable = TcpProxy.to(RedisServer.shared())) {
            unreachable.refuse();
            try (Node cutOff = Node.on(unreachable).actuator().start()) {
                cutOff.cache("redis-unavailable").get(1, () -> "value");

                assertCounted(cutOff, "redis-unavailable");
            }
        }
    }

    @Test
    void verificationsAreCountedByVerdict() {
        try (Node verifying =
                Node.local().actuator().properties("tagcache.verify.rate=1").start()) {
            verifying.cache("c").get(1, () -> "old");
            verifying.cache("c").get(1, () -> "new");

            assertThat(overview(verifying).caches().get("c").verifications()).containsExactly(entry("stale", 1L));
            assertThat(verifying
                            .bean(MeterRegistry.class)
                            .get("tagcache.verifications")
                            .tag("result", "stale")
                            .functionCounter()
                            .count())
                    .isOne();
        }
    }
}
