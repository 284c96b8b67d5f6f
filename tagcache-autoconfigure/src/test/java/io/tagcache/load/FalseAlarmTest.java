package io.tagcache.load;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.load.Stores.newKey;
import static io.tagcache.load.VerificationTest.count;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.tagcache.StaleValueException;
import io.tagcache.TagCache;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.internal.core.entries.Verdict;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Differences that are no missing eviction. Every hit is verified, and one that was found stale would throw. */
class FalseAlarmTest {

    private static Node node;
    private static Node other;

    private final String key = newKey();
    private final TagCache cache = node.cache(key);

    private static Node.Builder failing(Node.Builder application) {
        return application
                .beans(Rows.class)
                .properties(
                        "tagcache.verify.rate=1",
                        "tagcache.verify.on-stale=fail",
                        "tagcache.caches.rates.verified=false");
    }

    @BeforeAll
    static void start() {
        Node.Builder application = failing(Node.on(RedisServer.shared()).steady());
        other = application.start();
        node = application.jdbc().start();
    }

    @AfterAll
    static void stop() {
        node.close();
        other.close();
    }

    private String read(Node on, Supplier<String> row) {
        return on.cache(key).get(key, tags(key), row::get);
    }

    @Test
    void anEvictionDuringTheVerificationExplainsTheDifference() {
        read(node, () -> "old");

        assertThat(read(node, () -> {
                    other.manager().evictTags(key);
                    return "new";
                }))
                .isEqualTo("new");
        assertThat(count(cache, Verdict.EVICTED)).isOne();
    }

    @Test
    void anEvictionThatFollowsItsWriteWithNoIntentIsWaitedFor() {
        read(node, () -> "old");
        AtomicInteger runs = new AtomicInteger();

        assertThat(read(node, () -> {
                    if (runs.incrementAndGet() == 2) {
                        other.manager().evictTags(key);
                    }
                    return "new";
                }))
                .isEqualTo("new");
        assertThat(count(cache, Verdict.EVICTED)).isOne();
    }

    static Stream<Arguments> writers() {
        return Stream.of(
                Arguments.of("local", false),
                Arguments.of("redis", false),
                Arguments.of("redis", true),
                Arguments.of("cluster", false));
    }

    @ParameterizedTest
    @MethodSource("writers")
    void aWriteThatHasCommittedAndNotYetEvictedExplainsTheDifference(String store, boolean tagsFromResult) {
        Node.Builder application = failing(
                store.equals("local")
                        ? Node.local()
                        : Node.on(store.equals("redis") ? RedisServer.shared() : RedisCluster.shared())
                                .steady());
        try (Node reader = application.start();
                Node second = application.start()) {
            Rows writer = (store.equals("local") ? reader : second).bean(Rows.class);
            read(reader, () -> "old");
            Gate committed = new Gate();
            Background<String> write = Background.call(() -> tagsFromResult
                    ? writer.create(() -> committed.passWith(key))
                    : writer.write(key, () -> committed.passWith(key)));
            committed.awaitReached();

            read(reader, () -> "new");
            committed.open();
            write.join();

            assertThat(count(reader.cache(key), Verdict.EVICTED)).isOne();
            assertThat(read(reader, () -> "new")).isEqualTo("new");
        }
    }

    @Test
    void anIntentThatStaysOpenExplainsADifferenceOnlyForAWhile() {
        read(node, () -> "old");

        other.bean(Rows.class).create(() -> {
            assertThat(read(node, () -> "new")).isEqualTo("old");
            await().untilAsserted(() ->
                    assertThatExceptionOfType(StaleValueException.class).isThrownBy(() -> read(node, () -> "new")));
            return "another";
        });
    }

    @Test
    void aWriteThatEvictsOtherTagsExplainsNothing() {
        read(node, () -> "old");
        other.bean(Rows.class).create(() -> "another");

        other.bean(Rows.class).write("another", () -> {
            assertThatExceptionOfType(StaleValueException.class).isThrownBy(() -> read(node, () -> "new"));
            return "";
        });
    }

    @Test
    void aTransactionsOwnWritesAreNotReported() {
        read(node, () -> "old");

        for (int attempt = 0; attempt < 2; attempt++) {
            transactions(false).executeWithoutResult(status -> {
                read(node, () -> "uncommitted");
                read(node, () -> "uncommitted");
                status.setRollbackOnly();
            });
        }
        transactions(false).executeWithoutResult(status -> {
            read(node, () -> "new");
            node.manager().evictTags(key);
        });

        assertThat(count(cache, Verdict.INCONCLUSIVE)).isEqualTo(5);
        assertThat(read(node, () -> "new")).isEqualTo("new");
    }

    @Test
    void aDifferenceThatOutlivesACommitIsReportedToTheNextTransactionAndEvictedDespiteItsRollback() {
        read(node, () -> "old");
        transactions(false).execute(status -> read(node, () -> "new"));

        assertThatExceptionOfType(StaleValueException.class)
                .isThrownBy(() -> transactions(false).execute(status -> read(node, () -> "new")));
        assertThat(cache.get(key)).isNull();
    }

    @Test
    void aReadOnlyTransactionIsToldAtOnceUnlessItsSnapshotIsOlderThanTheEntry() {
        transactions(true).executeWithoutResult(status -> {
            Background.run(() -> {
                        other.manager().evictTags(key);
                        read(other, () -> "new");
                        other.awaitFills();
                    })
                    .join();
            read(node, () -> "snapshot");
        });

        assertThatExceptionOfType(StaleValueException.class)
                .isThrownBy(() -> transactions(true).execute(status -> read(node, () -> "newest")));
    }

    private static TransactionTemplate transactions(boolean readOnly) {
        TransactionTemplate template = new TransactionTemplate(node.bean(PlatformTransactionManager.class));
        template.setReadOnly(readOnly);
        return template;
    }

    @Test
    void aMethodThatFailsLeavesTheHitToItsCaller() {
        read(node, () -> "cached");

        assertThat(read(node, FalseAlarmTest::databaseDown)).isEqualTo("cached");
        assertThat(count(cache, Verdict.INCONCLUSIVE)).isOne();
    }

    @Test
    void aHitThatIsServedDuringItsRefreshIsNotVerified() {
        Rows rows = node.bean(Rows.class);
        rows.refreshed(key, () -> "old");
        pass(Duration.ofMillis(2));
        Gate refreshing = new Gate();
        Background<String> refresh = Background.call(() -> rows.refreshed(key, () -> refreshing.passWith("new")));
        refreshing.awaitReached();

        assertThat(rows.refreshed(key, () -> "new")).isEqualTo("old");
        refreshing.open();
        assertThat(refresh.join()).isEqualTo("new");
    }

    @Test
    void aNestedRefreshOrStandInDoesNotMakeItsCallerStale() {
        Rows rows = node.bean(Rows.class);
        cache.get("refreshed", () -> rows.refreshed(key, () -> "old"));
        rows.resilient(key, () -> "expired");
        cache.put("resilient", "built from a later value");
        pass(Duration.ofMillis(2));

        cache.get("refreshed", () -> rows.refreshed(key, () -> "new"));
        cache.get("resilient", () -> rows.resilient(key, FalseAlarmTest::databaseDown));

        assertThat(count(cache, Verdict.INCONCLUSIVE)).isEqualTo(2);
    }

    @Test
    void aFailedRefreshDoesNotHideANestedReport() {
        Rows rows = node.bean(Rows.class);
        rows.refreshed(key, () -> read(node, () -> "old"));
        pass(Duration.ofMillis(2));

        assertThatExceptionOfType(StaleValueException.class)
                .isThrownBy(() -> rows.refreshed(key, () -> read(node, () -> "new")));
    }

    @Test
    void aCacheThatIsNotVerifiedMayChangeWithNoEvictionAndSoMayWhatIsBuiltFromIt() {
        TagCache rates = node.cache("rates");
        rates.get(key, () -> "old");
        cache.get(
                key,
                () -> rates.get(key, () -> "new") + rates.get(key + 2, tags().ttl(Duration.ofMillis(1)), () -> "old"));
        pass(Duration.ofMillis(2));

        assertThat(cache.get(key, () -> rates.get(key, () -> "new") + rates.get(key + 2, () -> "new")))
                .isEqualTo("oldold");
        assertThat(count(cache, Verdict.INCONCLUSIVE)).isOne();
    }

    private static void pass(Duration time) {
        await().pollDelay(time).until(() -> true);
    }

    private static String databaseDown() {
        throw new IllegalStateException("The database is down");
    }

    static class Rows {

        @EvictTags("#tag")
        String write(String tag, Supplier<String> work) {
            return work.get();
        }

        @EvictTags("#result")
        String create(Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(key = "#key", refreshAfter = "1ms")
        String refreshed(String key, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(key = "#key", ttl = "1ms", staleIfError = "1h")
        String resilient(String key, Supplier<String> work) {
            return work.get();
        }
    }
}
