package io.tagcache.load;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.load.Stores.newKey;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.entry;

import io.tagcache.StaleValueException;
import io.tagcache.TagCache;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.internal.core.DefaultTagCache;
import io.tagcache.internal.core.entries.Verdict;
import io.tagcache.load.Stores.Kind;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.util.StringUtils;

/** What verification finds. {@link FalseAlarmTest} has what it must not report. */
@ExtendWith(OutputCaptureExtension.class)
class VerificationTest {

    private static final Stores WARNING = verifying("warn");
    private static final Stores FAILING = verifying("fail");

    private final String key = newKey();

    private static Stores verifying(String onStale) {
        return new Stores(node -> node.beans(Work.class, Shop.class)
                .properties("tagcache.verify.rate=1", "tagcache.verify.on-stale=" + onStale));
    }

    @AfterAll
    static void stop() {
        WARNING.close();
        FAILING.close();
    }

    static Stream<Arguments> cases() {
        return Stores.cases(Kind.REDIS, Kind.REDIS_WITHOUT_NEAR);
    }

    static long count(TagCache cache, Verdict verdict) {
        return ((DefaultTagCache) cache)
                .core()
                .counters()
                .verifications()
                .get(verdict)
                .sum();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aStaleHitIsCountedAndReplacedAndItsCallerGetsTheFreshValue(Kind store, Form form) {
        Node node = WARNING.on(store);
        long stale = count(form.cache(node), Verdict.STALE);
        long matches = count(form.cache(node), Verdict.MATCH);
        List<Thread> ranOn = new ArrayList<>();
        Supplier<String> changed = () -> {
            ranOn.add(Thread.currentThread());
            return "new";
        };
        form.call(node, key, () -> "old");

        assertThat(form.call(node, key, changed)).isEqualTo("new");
        assertThat(form.call(node, key, changed)).isEqualTo("new");

        assertThat(ranOn).containsOnly(Thread.currentThread());
        assertThat(count(form.cache(node), Verdict.STALE)).isEqualTo(stale + 1);
        assertThat(count(form.cache(node), Verdict.MATCH)).isEqualTo(matches + 1);
    }

    @ParameterizedTest
    @EnumSource
    void underFailAStaleHitThrowsOnceAndIsReplaced(Form form) {
        Node node = FAILING.on(Kind.LOCAL);
        form.call(node, key, () -> "old");

        assertThat(form.outcome(node, key, () -> "new")).isEqualTo("StaleValueException");
        assertThat(form.outcome(node, key, () -> "new")).isEqualTo("new");
    }

    @Test
    void theReportHasTheMethodTheTagsTheAgeAndThePathAndNoValue(CapturedOutput output) {
        Shop shop = FAILING.on(Kind.REDIS).bean(Shop.class);
        shop.order("7", () -> order("secret-1"));

        assertThatExceptionOfType(StaleValueException.class)
                .isThrownBy(() -> shop.order("7", () -> order("secret-2")))
                .withMessageContainingAll("Shop.order", "[order:7, orders]", "result.lines[1].notes[*].")
                .withMessageMatching(".* was [0-9.m]+s old.*")
                .withMessageNotContaining("secret");
        assertThat(output.getAll()).contains("WARN", "result.lines[1].notes[*]").doesNotContain("secret");
    }

    private static Optional<Order> order(String note) {
        return Optional.of(new Order(List.of(new Line(Map.of()), new Line(Map.of("secret-key", note)))));
    }

    @Test
    void plainCacheableAndTheLoadersOfCacheAreVerified() {
        Node node = FAILING.on(Kind.REDIS);
        TagCache cache = node.cache("programmatic");
        AtomicInteger version = new AtomicInteger();
        List<Runnable> reads = List.of(
                () -> node.bean(Shop.class).plain(key, () -> "v" + version),
                () -> cache.get("get", version::get),
                () -> cache.getAll(Set.of("all"), id -> tags(), ids -> Map.of("all", version.get())));
        reads.forEach(Runnable::run);
        cache.retrieve("retrieve", () -> completedFuture(0)).join();
        version.set(1);

        assertThat(reads)
                .allSatisfy(read ->
                        assertThatExceptionOfType(StaleValueException.class).isThrownBy(read::run));
        assertThat(cache.retrieve("retrieve", () -> completedFuture(1))
                        .handle((value, error) -> error)
                        .join())
                .hasCauseInstanceOf(StaleValueException.class);
    }

    @Test
    void ofABatchOnlyTheStaleElementsAreReplaced() {
        TagCache cache = WARNING.on(Kind.REDIS).cache(key);
        cache.getAll(List.of(1, 2), id -> tags(), ids -> Map.of(1, "same", 2, "old"));
        Map<Integer, String> rows = Map.of(1, "same", 2, "new", 3, "cold");

        assertThat(cache.getAll(
                        List.of(3, 2, 1),
                        id -> tags(),
                        ids -> ids.stream().collect(Collectors.toMap(id -> id, rows::get))))
                .containsExactly(entry(3, "cold"), entry(2, "new"), entry(1, "same"));
        assertThat(count(cache, Verdict.STALE)).isOne();
        assertThat(count(cache, Verdict.MATCH)).isOne();
    }

    @Test
    void theReplacementReachesOtherNodes() {
        Node.Builder application = Node.on(RedisServer.shared()).steady();
        try (Node other = application.start();
                Node verifying =
                        application.properties("tagcache.verify.rate=1").start()) {
            other.cache("c").get(key, () -> "old");

            verifying.cache("c").get(key, () -> "new");
            verifying.awaitFills();

            assertThat(other.cache("c").get(key, String.class)).isEqualTo("new");
        }
    }

    @Test
    void aCachedRowThatIsNoLongerFoundIsStale() {
        Supplier<String> gone = () -> Optional.<String>empty().orElseThrow();
        Stream.of(WARNING, FAILING).forEach(stores -> Form.SINGLE.call(stores.on(Kind.LOCAL), key, () -> "old"));

        assertThatExceptionOfType(NoSuchElementException.class)
                .isThrownBy(() -> Form.SINGLE.call(WARNING.on(Kind.LOCAL), key, gone));
        assertThatExceptionOfType(StaleValueException.class)
                .isThrownBy(() -> Form.SINGLE.call(FAILING.on(Kind.LOCAL), key, gone))
                .withMessageContaining("now throws java.util.NoSuchElementException");
    }

    /** The rate is too low to choose both hits, except by a chance of one in fifty. */
    @ParameterizedTest
    @EnumSource(names = {"SINGLE", "MONO"})
    void aNestedHitIsVerifiedWithItsCallerAndIsTheOneReported(Form inner) {
        try (Node node = Node.local()
                .beans(Work.class)
                .properties("tagcache.verify.rate=2%")
                .start()) {
            TagCache pages = node.cache("pages");
            pages.get(key, () -> inner.call(node, key, () -> "old"));

            String page = "old";
            while (count(pages, Verdict.MATCH) + count(pages, Verdict.EVICTED) + count(pages, Verdict.STALE) == 0) {
                page = pages.get(key, () -> inner.call(node, key, () -> "new"));
            }

            assertThat(page).isEqualTo("new");
            assertThat(count(inner.cache(node), Verdict.STALE)).isOne();
            assertThat(count(pages, Verdict.STALE)).isZero();
        }
    }

    @Test
    void aMethodThatCatchesEverythingDoesNotHideANestedStaleHit() {
        Node node = FAILING.on(Kind.REDIS);
        node.cache("pages").get(key, () -> Form.SINGLE.outcome(node, key, () -> "old"));

        assertThatExceptionOfType(StaleValueException.class)
                .isThrownBy(() -> node.cache("pages").get(key, () -> Form.SINGLE.outcome(node, key, () -> "new")))
                .withMessageContaining("Work.single");
    }

    @Test
    void aNestedCallWithTheSameKeyDoesNotHideAStaleValue() {
        TagCache cache = WARNING.on(Kind.LOCAL).cache(key);
        cache.get(key, () -> cache.get(key, () -> "old") + "!");

        assertThat(cache.get(key, () -> cache.get(key, () -> "old") + "!")).isEqualTo("old!");
        assertThat(count(cache, Verdict.STALE)).isZero();
        assertThat(cache.get(key, () -> cache.get(key, () -> "new") + "!")).isEqualTo("new!");
    }

    @Test
    void aMethodThatDiffersOnEveryRunIsReportedAsThatOnceAndStaysCached(CapturedOutput output) {
        Node node = FAILING.on(Kind.REDIS);
        AtomicInteger runs = new AtomicInteger();
        Supplier<String> clock = () -> "time " + runs.incrementAndGet();

        for (int call = 0; call < 3; call++) {
            assertThat(node.cache(key).get(1, () -> node.bean(Shop.class).clock(clock)))
                    .isEqualTo("time 1");
        }

        assertThat(runs).hasValue(4);
        assertThat(count(node.cache("clock"), Verdict.NONDETERMINISTIC)).isOne();
        assertThat(StringUtils.countOccurrencesOf(output.getAll(), "another result on every run"))
                .isOne();
        assertThat(output.getAll()).contains("Shop.clock").doesNotContain("stale entry");
    }

    /** Each bound is over six standard deviations away. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theRateIsTheShareOfHitsThatRunTheMethod(boolean near) {
        Node.Builder application = Node.on(RedisServer.shared()).steady().properties("tagcache.near.enabled=" + near);
        try (Node unverified = application.start();
                Node verified =
                        application.properties("tagcache.verify.rate=0.25").start()) {
            unverified.cache("c").put(key, "value");

            assertThat(runsIn800Hits(unverified)).isZero();
            assertThat(runsIn800Hits(verified)).isBetween(125, 275);
        }
    }

    private int runsIn800Hits(Node node) {
        AtomicInteger runs = new AtomicInteger();
        for (int hit = 0; hit < 800; hit++) {
            node.cache("c").get(key, () -> {
                runs.incrementAndGet();
                return "value";
            });
        }
        return runs.get();
    }

    record Order(List<Line> lines) {}

    record Line(Map<String, String> notes) {}

    static class Shop {

        @CacheTagged(
                key = "#id",
                tags = {"order:#{#id}", "orders"})
        Optional<Order> order(String id, Supplier<Optional<Order>> work) {
            return work.get();
        }

        @Cacheable(cacheNames = "plain", key = "#key")
        String plain(String key, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(cache = "clock", key = "'now'")
        String clock(Supplier<String> work) {
            return work.get();
        }
    }
}
