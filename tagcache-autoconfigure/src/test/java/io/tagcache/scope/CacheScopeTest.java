package io.tagcache.scope;

import static io.tagcache.scope.Current.TENANT;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.context.ContextRegistry;
import io.tagcache.CacheScope;
import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.UnstorableValueException;
import io.tagcache.Versioned;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.annotation.CachePut;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/** One {@link CacheScope} bean keeps tenants apart, however they call. */
@Timeout(60)
class CacheScopeTest {

    private static Node here;
    private static Node there;
    private static Service service;

    private final String key = UUID.randomUUID().toString();

    static class Service {

        @CachePut(cacheNames = "rows", key = "#id")
        String save(String id, String value) {
            return value;
        }

        @CachePut(cacheNames = "rows", key = "#id")
        CompletableFuture<String> saveLater(String id, CompletableFuture<String> value) {
            return value;
        }

        @CachePut(cacheNames = "rows", key = "#id")
        Mono<String> saveReactively(String id) {
            return Mono.fromSupplier(TENANT::rows);
        }

        @CacheTagged(cache = "countries", key = "#code", scoped = false)
        String country(String code) {
            return TENANT.rows();
        }

        @CacheTagged(refreshAfter = "20ms", refreshInBackground = true)
        String refreshed(String id) {
            return TENANT.rows();
        }
    }

    @BeforeAll
    static void start() {
        Node.Builder builder = Node.on(RedisServer.shared())
                .steady()
                .jdbc()
                .properties("tagcache.lock.wait=10m", "tagcache.caches.currencies.scoped=false")
                .bean(CacheScope.class, TENANT::current)
                .beans(Form.Rows.class, Service.class);
        here = builder.start();
        there = builder.properties("tagcache.near.enabled=false").start();
        service = here.bean(Service.class);
    }

    @AfterAll
    static void stop() {
        here.close();
        there.close();
    }

    private String read(Object tenant, Form form, Node node) {
        return TENANT.as(tenant, () -> form.call(node, key, TENANT::rows));
    }

    private String cached(Object tenant) {
        here.awaitFills();
        return TENANT.as(tenant, () -> there.cache("rows").get(key, String.class));
    }

    private static void propagating(Runnable test) {
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT.local);
        try {
            test.run();
        } finally {
            ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachScopeHasItsOwnEntryOnEveryNode(Form form) {
        List<Object> tenants = Stream.<Object>of("acme", "globex", null, "null", 1, 1L, "1", Locale.UK, Locale.US)
                .toList();
        List<String> first =
                tenants.stream().map(each -> read(each, form, here)).toList();

        assertThat(first).doesNotHaveDuplicates();
        assertThat(tenants).map(each -> read(each, form, here)).isEqualTo(first);
        assertThat(tenants).map(each -> read(each, form, there)).isEqualTo(first);
    }

    @ParameterizedTest
    @EnumSource
    void evictingAKeyReachesEveryScope(Form form) {
        List<String> old = List.of(read("acme", form, here), read("globex", form, here));

        TENANT.run(new IllegalStateException(), () -> there.cache("rows").evict(key));

        assertThat(List.of(read("acme", form, here), read("globex", form, there)))
                .doesNotContainAnyElementsOf(old);
    }

    @Test
    void anEvictionInAnotherScopeFencesALoadAndWhatIsBuiltFromIt() {
        Gate gate = new Gate();
        Supplier<String> page = () ->
                here.cache("pages").get(key, () -> Form.SINGLE.call(here, key, () -> gate.passWith(TENANT.rows())));
        Background<String> slow = Background.call(() -> TENANT.as("acme", page));
        gate.awaitReached();

        TENANT.run("globex", () -> there.cache("rows").evict(key));
        gate.open();

        assertThat(slow.join()).isNotEqualTo(TENANT.as("acme", page));
    }

    @Test
    void aValueBuiltFromAnAbsentKeyIsEvictedFromAnotherScope() {
        TagCache pages = here.cache("pages");
        TENANT.as(
                "acme", () -> pages.get(key, () -> "with " + here.cache("rows").get(key)));

        TENANT.as("globex", () -> service.save(key, "new"));

        assertThat(TENANT.as("acme", () -> pages.get(key))).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void callersOfDifferentScopesShareNoLoadAndNoFailure(Form form) {
        Gate gate = new Gate();
        Background<String> failing = Background.call(() -> TENANT.as(
                "acme",
                () -> form.call(here, key, () -> {
                    throw gate.passWith(new IllegalStateException("of acme"));
                })));
        gate.awaitReached();

        assertThat(read("globex", form, here)).startsWith("globex");
        assertThat(read("initech", form, there)).startsWith("initech");

        gate.open();
        assertThatThrownBy(failing::join).hasStackTraceContaining("of acme");
    }

    @Test
    void theWritesOfCacheStayInTheirScope() {
        TagCache cache = here.cache("rows");
        TENANT.run("acme", () -> cache.put(key, "a", EntryOptions.tags(key)));
        TENANT.run("globex", () -> cache.put(key, "g"));
        assertThat(TENANT.as("initech", () -> cache.putIfAbsent(key, "i"))).isNull();
        assertThat(TENANT.as("acme", () -> cache.putIfAbsent(key, "x")).get()).isEqualTo("a");

        Versioned<String> ofAcme = TENANT.as("acme", () -> cache.getVersioned(key, String.class));
        assertThat(TENANT.as("globex", () -> cache.compareAndSet(key, ofAcme, "x")))
                .isFalse();
        assertThat(TENANT.as("acme", () -> cache.compareAndSet(key, ofAcme, "a2")))
                .isTrue();
        TENANT.as("globex", () -> cache.update(key, String.class, old -> old + 2));
        assertThat(List.of("acme", "globex", "initech")).map(this::cached).containsExactly("a2", "g2", "i");

        there.manager().evictTags(key);
        assertThat(cached("acme")).isNull();
        assertThat(TENANT.as("umbrella", () -> cache.evictIfPresent(key))).isFalse();
        assertThat(List.of("globex", "initech")).map(this::cached).containsOnlyNulls();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCachePutStoresInItsScopeAndEvictsTheOthers(boolean inTransaction) {
        read("globex", Form.SINGLE, here);
        Supplier<String> save = () -> service.save(key, "saved");

        TENANT.as(
                "acme",
                inTransaction ? () -> here.bean(TransactionTemplate.class).execute(status -> save.get()) : save);

        assertThat(cached("acme")).isEqualTo("saved");
        assertThat(cached("globex")).isNull();
    }

    @Test
    void anAsyncPutStoresInItsCallersScopeWhereverItCompletes() {
        CompletableFuture<String> value = new CompletableFuture<>();
        CompletableFuture<String> saved = TENANT.as("acme", () -> service.saveLater(key, value));

        TENANT.as("globex", () -> value.complete("of acme"));
        saved.join();

        assertThat(Stream.of("acme", "globex", null)).map(this::cached).containsExactly("of acme", null, null);
    }

    @Test
    void unscopedEntriesAreSharedAndAPutReachesThem() {
        String country = TENANT.as("acme", () -> service.country(key));
        assertThat(TENANT.as("globex", () -> service.country(key))).isEqualTo(country);
        TENANT.run("globex", () -> here.cache("countries").put(key, "renamed"));
        assertThat(TENANT.as("acme", () -> service.country(key))).isNotEqualTo(country);

        TENANT.run("acme", () -> here.cache("currencies").put(key, "euro"));
        assertThat(TENANT.as("globex", () -> there.cache("currencies").get(key, String.class)))
                .isEqualTo("euro");
    }

    @Test
    void aCallerWhoseScopeFailsRunsTheMethodAndStoresNothing() {
        Supplier<String> call = () -> Form.SINGLE.call(here, key, () -> "run " + UUID.randomUUID());
        RuntimeException noTenant = new IllegalStateException();

        assertThat(TENANT.as(noTenant, call)).isNotEqualTo(TENANT.as(noTenant, call));
        assertThatThrownBy(() -> TENANT.run(noTenant, () -> here.cache("rows").put(key, "value")))
                .isInstanceOf(UnstorableValueException.class)
                .hasMessageContaining("failed with java.lang.IllegalStateException");
    }

    @ParameterizedTest
    @EnumSource(names = {"MONO", "FLUX", "MONO_BATCH"})
    void aPublisherIsInTheScopeOfEachSubscriber(Form form) {
        Mono<String> rows = TENANT.as("acme", () -> form.publisher(here, key, TENANT::rows));

        assertThat(TENANT.<String>as("acme", rows::block)).startsWith("acme");
        assertThat(TENANT.<String>as("globex", rows::block))
                .startsWith("globex")
                .isEqualTo(read("globex", form, there));
    }

    @ParameterizedTest
    @EnumSource(names = {"MONO", "FLUX", "MONO_BATCH"})
    void aSubscriberThatHasLostItsCallersScopeStoresNothing(Form form) {
        TENANT.as("acme", () -> form.publisher(here, key, () -> "of acme")).block();

        assertThat(read(null, form, here)).startsWith("null");
    }

    @ParameterizedTest
    @EnumSource(names = {"MONO", "FLUX", "MONO_BATCH"})
    void aTenantInTheSubscribersContextCountsOnAnyThread(Form form) {
        propagating(() -> {
            Mono<String> rows = form.publisher(here, key, TENANT::rows);
            String acme = rows.contextWrite(Context.of("tenant", "acme")).block();
            String globex = rows.contextWrite(Context.of("tenant", "globex"))
                    .subscribeOn(Schedulers.single())
                    .block();

            assertThat(acme).startsWith("acme").isEqualTo(read("acme", form, there));
            assertThat(globex).startsWith("globex").isEqualTo(read("globex", form, there));
            assertThat(TENANT.current()).isNull();
        });
    }

    @Test
    void aReactivePutStoresInItsSubscribersScope() {
        propagating(() -> assertThat(service.saveReactively(key)
                        .contextWrite(Context.of("tenant", "acme"))
                        .subscribeOn(Schedulers.single())
                        .block())
                .startsWith("acme")
                .isEqualTo(cached("acme")));
    }

    /** The calls whose method runs on a worker thread. */
    private List<Supplier<CompletableFuture<String>>> moved() {
        return List.of(
                () -> Form.FUTURE.start(here, key, TENANT::rows),
                () -> Form.MONO.start(here, key, TENANT::rows),
                () -> service.saveReactively(key).toFuture(),
                () -> here.cache("rows").retrieve(key, () -> completedFuture(TENANT.rows())));
    }

    private static String onEventLoopAsAcme(Supplier<CompletableFuture<String>> call) {
        return Mono.fromSupplier(() -> TENANT.as("acme", call))
                .subscribeOn(Schedulers.single())
                .block()
                .join();
    }

    @Test
    void onAnEventLoopAPropagatedTenantIsCached() {
        propagating(() -> moved().forEach(call -> {
            here.cache("rows").evict(key);
            assertThat(onEventLoopAsAcme(call)).startsWith("acme").isEqualTo(cached("acme"));
        }));
    }

    @Test
    void aMethodThatMovesWithoutItsTenantIsNotCached() {
        moved().forEach(call -> {
            assertThat(onEventLoopAsAcme(call)).startsWith("null");
            assertThat(Stream.of("acme", null)).map(this::cached).containsOnlyNulls();
        });
    }

    @Test
    void aBackgroundReloadStaysInItsCallersScope() {
        Supplier<String> read = () -> TENANT.as("acme", () -> service.refreshed(key));
        String old = read.get();

        propagating(() -> assertThat(await().until(read::get, value -> !value.equals(old)))
                .startsWith("acme"));
    }
}
