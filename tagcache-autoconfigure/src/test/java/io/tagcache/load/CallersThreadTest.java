package io.tagcache.load;

import static io.tagcache.load.Stores.Kind.LOCAL;
import static io.tagcache.load.Stores.Kind.REDIS;
import static io.tagcache.load.Stores.Kind.REDIS_DOWN;
import static io.tagcache.load.Stores.Kind.REDIS_WITHOUT_NEAR;
import static io.tagcache.load.Stores.newKey;
import static io.tagcache.testing.Waiting.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.context.ContextRegistry;
import io.netty.channel.DefaultEventLoop;
import io.tagcache.TagCache;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.TaskDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/** A method's body sees its caller's thread. Only on an event loop does it move, and then with the caller's context. */
@Timeout(120)
class CallersThreadTest {

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final ThreadLocal<String> INHERITED = new InheritableThreadLocal<>();
    private static final ThreadLocal<String> USER = new ThreadLocal<>();
    private static final ThreadLocal<String> LOCALE = new ThreadLocal<>();
    private static final ThreadLocal<String> TRACE = new ThreadLocal<>();
    private static final Stores stores = new Stores(
            node -> node.properties("tagcache.lock.wait=10m").beans(Work.class, Plain.class, Decorators.class));

    static class Plain {

        @Cacheable("plain")
        CompletableFuture<String> future(String key) {
            return completedFuture("rows of " + TENANT.get());
        }

        @Cacheable("plain")
        Mono<String> mono(String key) {
            return Mono.just("rows of " + TENANT.get());
        }

        @CachePut("plain")
        Mono<String> put(String key) {
            return Mono.just("rows of " + TENANT.get());
        }

        @CacheEvict(cacheNames = "plain", beforeInvocation = true)
        Mono<String> evictFirst(String key) {
            return Mono.just("rows of " + TENANT.get());
        }

        @CacheTagged(cache = "pending", keys = "#keys", key = "#key")
        CompletableFuture<Map<String, String>> batch(
                List<String> keys, Function<List<String>, CompletableFuture<Map<String, String>>> work) {
            return work.apply(keys);
        }

        @CacheTagged
        Mono<String> delayed(String key) {
            return Mono.delay(Duration.ofMillis(1)).thenReturn(key);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Decorators {

        @Bean
        TaskDecorator user() {
            return task -> carrying(USER, task);
        }

        @Bean
        TaskDecorator locale() {
            return task -> carrying(LOCALE, task);
        }

        private static Runnable carrying(ThreadLocal<String> local, Runnable task) {
            String value = local.get();
            if ("broken".equals(value)) {
                throw new IllegalStateException("no context");
            }
            return () -> with(local, value, Executors.callable(task));
        }
    }

    @BeforeAll
    static void propagateTheTrace() {
        ContextRegistry.getInstance().registerThreadLocalAccessor("trace", TRACE);
    }

    @AfterAll
    static void stop() {
        stores.close();
        ContextRegistry.getInstance().removeThreadLocalAccessor("trace");
    }

    static Stream<Arguments> all() {
        return Stores.cases(LOCAL, REDIS, REDIS_WITHOUT_NEAR, REDIS_DOWN);
    }

    static Stream<Arguments> async() {
        return Stores.cases(Form::async, LOCAL, REDIS, REDIS_DOWN);
    }

    private static <T> T with(ThreadLocal<String> local, String value, Callable<T> call) {
        local.set(value);
        try {
            return call.call();
        } catch (Exception e) {
            throw new CompletionException(e);
        } finally {
            local.remove();
        }
    }

    private static String onEventLoop(Callable<CompletableFuture<String>> call) {
        return Mono.fromCallable(call).subscribeOn(Schedulers.single()).block().join();
    }

    @ParameterizedTest
    @MethodSource("all")
    void theBodyRunsOnTheCallingThread(Stores.Kind store, Form form) {
        for (String tenant : List.of("acme", "globex")) {
            Supplier<String> work = () -> TENANT.get() + " " + INHERITED.get();

            assertThat(with(
                            TENANT,
                            tenant,
                            () -> with(INHERITED, tenant, () -> form.call(stores.on(store), newKey(), work))))
                    .isEqualTo(tenant + " " + tenant);
        }
    }

    @ParameterizedTest
    @EnumSource(Stores.Kind.class)
    void springsAnnotationsAndChainedCallsSeeTheCallersTenant(Stores.Kind store) {
        Plain plain = stores.on(store).bean(Plain.class);

        assertThat(with(
                        TENANT,
                        "acme",
                        () -> List.of(
                                plain.future(newKey()).join(),
                                plain.mono(newKey()).block(),
                                plain.put(newKey()).block(),
                                plain.evictFirst(newKey()).block(),
                                plain.future(newKey())
                                        .thenCompose(first -> plain.future(newKey()))
                                        .join(),
                                plain.evictFirst(newKey())
                                        .then(plain.put(newKey()))
                                        .then(plain.mono(newKey()))
                                        .block())))
                .containsOnly("rows of acme");
    }

    @ParameterizedTest
    @MethodSource("async")
    void aCallerThatTakesOverFromAFailedLoadRunsTheBodyOnItsOwnThread(Stores.Kind store, Form form) {
        Node node = stores.on(store);
        String key = newKey();
        Gate gate = new Gate();
        Background.call(() -> form.outcome(node, key, () -> {
            throw gate.passWith(new IllegalStateException());
        }));
        gate.awaitReached();
        Background<String> waiter = Background.waiter(
                form.cache(node), () -> with(TENANT, "acme", () -> form.call(node, key, TENANT::get)));

        gate.open();

        assertThat(waiter.join()).isEqualTo("acme");
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    void aBatchThatRunsItsMethodTwiceDoesSoOnItsCallersThreadThoughTheFirstRunIsPending(Stores.Kind store) {
        Node node = stores.on(store);
        Plain plain = node.bean(Plain.class);
        CompletableFuture<Map<String, String>> others = new CompletableFuture<>();
        CompletableFuture<Map<String, String>> firstRun = new CompletableFuture<>();
        plain.batch(List.of("taken"), keys -> others);
        var batch = Background.waiter(
                node.cache("pending"),
                () -> with(
                        TENANT,
                        "acme",
                        () -> plain.batch(
                                List.of("free", "taken"),
                                keys -> keys.contains("free")
                                        ? firstRun
                                        : completedFuture(Map.of("taken", String.valueOf(TENANT.get()))))));

        others.completeExceptionally(new IOException());
        CompletableFuture<Map<String, String>> result = batch.join();
        firstRun.complete(Map.of("free", "later"));

        assertThat(result.join()).isEqualTo(Map.of("free", "later", "taken", "acme"));
    }

    @ParameterizedTest
    @MethodSource("async")
    void onAnEventLoopTheBodyMovesWithEveryDecoratorAndWithPropagatedContext(Stores.Kind store, Form form) {
        Node node = stores.on(store);
        Supplier<String> work =
                () -> USER.get() + " " + LOCALE.get() + " " + TRACE.get() + " " + Schedulers.isInNonBlockingThread();

        assertThat(onEventLoop(() -> with(
                        USER,
                        "ada",
                        () -> with(LOCALE, "fr", () -> with(TRACE, "t1", () -> form.start(node, newKey(), work))))))
                .isEqualTo("ada fr t1 false");
    }

    @ParameterizedTest
    @EnumSource(Stores.Kind.class)
    void theLoaderOfRetrieveMovesWithTheCallersContextOnEveryStore(Stores.Kind store) {
        TagCache cache = stores.on(store).cache("api");
        Supplier<CompletableFuture<String>> loader = () -> completedFuture(USER.get() + " " + TENANT.get());

        assertThat(with(
                        TENANT,
                        "acme",
                        () -> with(
                                USER,
                                "ada",
                                () -> cache.retrieve(newKey(), loader).join())))
                .isEqualTo("ada null");
    }

    @Test
    void valuesInTheSubscribersContextReachABodyThatHasMoved() {
        Mono<String> call = stores.on(REDIS).bean(Work.class).mono(newKey(), TRACE::get);

        assertThat(call.contextWrite(Context.of("trace", "t2"))
                        .subscribeOn(Schedulers.single())
                        .block())
                .isEqualTo("t2");
    }

    @Test
    void aWorkerThreadInheritsNothingFromTheCallerThatCausedItToBeMade() {
        try (Node node = Node.local().beans(Work.class).start()) {
            assertThat(onEventLoop(() -> with(
                            INHERITED,
                            "acme",
                            () -> Form.MONO.start(node, "key", () -> String.valueOf(INHERITED.get())))))
                    .isEqualTo("null");
        }
    }

    @ParameterizedTest
    @MethodSource("async")
    void neitherReactorsEventLoopsNorNettysWaitForAnotherCallersLoad(Stores.Kind store, Form form) throws Exception {
        Node node = stores.on(store);
        String key = newKey();
        Gate gate = new Gate();
        Background.call(() -> form.call(node, key, () -> gate.passWith("value")));
        gate.awaitReached();
        Callable<CompletableFuture<String>> call = () -> form.start(node, key, () -> "value");
        DefaultEventLoop netty = new DefaultEventLoop();

        List<CompletableFuture<String>> calls = List.of(
                netty.submit(call).get(),
                Mono.fromCallable(call).subscribeOn(Schedulers.single()).block());

        assertThat(calls).noneMatch(CompletableFuture::isDone);
        gate.open();
        assertThat(calls).extracting(CompletableFuture::join).containsOnly("value");
        netty.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    }

    @ParameterizedTest
    @MethodSource("async")
    void aContextThatCannotBeCarriedOverFailsTheCallAndFreesTheKey(Stores.Kind store, Form form) {
        Node node = stores.on(store);
        String key = newKey();

        assertThatThrownBy(() -> onEventLoop(
                        () -> with(USER, "broken", () -> form.start(node, key, () -> "without its context"))))
                .hasMessageContaining("no context");
        assertThat(form.call(node, key, () -> "next")).isEqualTo("next");
    }

    @Test
    void movedBodiesThatBlockEveryWorkerOnCachedCallsAreStillAnswered() {
        Node node = stores.on(REDIS);
        int callers = Math.max(64, 10 * Runtime.getRuntime().availableProcessors()) * 6;
        Gate gate = new Gate();
        AtomicInteger started = new AtomicInteger();
        Supplier<String> blocking = () -> {
            started.incrementAndGet();
            return node.bean(Plain.class).delayed(gate.passWith(newKey())).block();
        };
        CompletableFuture<Long> answered = Flux.range(0, callers)
                .flatMap(number -> node.bean(Work.class).mono(newKey(), blocking), callers)
                .count()
                .subscribeOn(Schedulers.single())
                .toFuture();
        await().until(() -> started.get() >= callers / 6);

        gate.open();

        assertThat(answered.join()).isEqualTo(callers);
    }

    @Test
    void aStalledDatabaseUnderManyBlockingLoadersDoesNotGetAThreadForEach() {
        int usual = Math.max(64, 10 * Runtime.getRuntime().availableProcessors());
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        Gate database = new Gate();
        try (Node node = Node.local().start()) {
            List<CompletableFuture<Integer>> calls = IntStream.range(0, 20 * usual)
                    .mapToObj(key -> node.cache("stalled").retrieve(key, () -> {
                        threads.add(Thread.currentThread());
                        database.pass();
                        return completedFuture(key);
                    }))
                    .toList();

            await().until(() -> threads.size() > usual);
            await().during(Duration.ofSeconds(1)).until(() -> threads.size() <= 4 * usual);
            database.open();

            assertThat(calls).map(CompletableFuture::join).doesNotHaveDuplicates();
        }
    }
}
