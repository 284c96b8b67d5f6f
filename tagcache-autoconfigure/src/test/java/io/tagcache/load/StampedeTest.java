package io.tagcache.load;

import static io.tagcache.load.Stores.Kind.LOCAL;
import static io.tagcache.load.Stores.Kind.REDIS;
import static io.tagcache.load.Stores.Kind.REDIS_DOWN;
import static io.tagcache.load.Stores.newKey;
import static io.tagcache.testing.Waiting.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.security.access.AccessDeniedException;

/** A load that is slow, fails or meets an eviction causes no stampede, with Redis up or down. */
@Timeout(120)
class StampedeTest {

    private static final int CALLERS = 40;
    private static final Duration WAIT = Duration.ofMillis(150);
    private static final Stores patient =
            new Stores(node -> node.properties("tagcache.lock.wait=10m").beans(Work.class, Picky.class));
    private static final Stores hurried =
            new Stores(node -> node.properties("tagcache.lock.wait=" + WAIT).beans(Work.class, Picky.class));

    private final String key = newKey();
    private final Gate gate = new Gate();
    private final AtomicInteger loads = new AtomicInteger();

    static class Picky {

        @CacheTagged(cache = "picky", keys = "#keys", key = "#key")
        Map<String, String> batch(List<String> keys, Runnable first) {
            first.run();
            if (keys.stream().anyMatch(key -> key.startsWith("bad"))) {
                throw new IllegalArgumentException();
            }
            return Map.of(keys.get(0), "found");
        }

        @CacheTagged(key = "#key")
        CompletableFuture<String> pending(String key, Supplier<CompletableFuture<String>> work) {
            return work.get();
        }

        @CacheTagged(cache = "picky", key = "#key")
        String single(String key) {
            return "found";
        }
    }

    @AfterAll
    static void stop() {
        patient.close();
        hurried.close();
    }

    static Stream<Arguments> all() {
        return Stores.cases(LOCAL, REDIS, REDIS_DOWN);
    }

    private String counted() {
        return "load " + loads.incrementAndGet();
    }

    private Background<String> firstCaller(Node node, Form form, Supplier<String> afterTheGate) {
        Background<String> first = Background.call(
                () -> form.outcome(node, key, () -> gate.passWith(afterTheGate).get()));
        gate.awaitReached();
        return first;
    }

    private static String failWith(RuntimeException failure) {
        throw failure;
    }

    private static List<String> outcomes(List<Background<String>> callers) {
        return callers.stream().map(Background::join).toList();
    }

    @ParameterizedTest
    @MethodSource("all")
    void aSlowLoadIsJoinedByOneMoreForEachWait(Stores.Kind store, Form form) {
        Node node = hurried.on(store);
        long began = System.nanoTime();
        Supplier<String> slow = () -> gate.passWith(counted());
        List<Background<String>> callers = IntStream.range(0, CALLERS)
                .mapToObj(number -> Background.call(() -> form.call(node, key, slow)))
                .toList();

        await().until(() -> loads.get() >= 2);

        assertThat(loads).hasValueLessThanOrEqualTo(1 + waitsSince(began));
        gate.open();
        assertThat(outcomes(callers)).allMatch(value -> value.startsWith("load"));
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    void callersThatFillThePoolThatTheLoadNeedsLetTheirThreadsGo(Stores.Kind store) {
        Picky picky = hurried.on(store).bean(Picky.class);
        ExecutorService pool = Executors.newFixedThreadPool(2);
        List.of(1, 2).forEach(thread -> pool.execute(gate::pass));
        List<CompletableFuture<String>> calls = IntStream.range(0, CALLERS)
                .mapToObj(number -> CompletableFuture.supplyAsync(
                                () -> picky.pending(key, () -> {
                                    String value = counted();
                                    return CompletableFuture.supplyAsync(() -> value, pool);
                                }),
                                pool)
                        .thenCompose(call -> call))
                .toList();

        gate.open();

        assertThat(calls).extracting(CompletableFuture::join).allMatch(value -> value.startsWith("load"));
        assertThat(loads).hasValueLessThan(CALLERS / 2);
        pool.shutdown();
    }

    @Test
    void whatACallLoadsAfterItHasLostItsThreadIsNotCached() {
        Picky picky = hurried.on(LOCAL).bean(Picky.class);
        CompletableFuture<String> slow = new CompletableFuture<>();
        picky.pending(key, () -> slow);
        picky.pending(key, () -> slow);
        Thread caller = Thread.currentThread();
        List<CompletableFuture<String>> calls = Stream.generate(() ->
                        picky.pending(key, () -> Thread.currentThread() == caller ? slow : completedFuture("moved")))
                .limit(5)
                .toList();

        slow.cancel(false);

        assertThat(calls)
                .anyMatch(call -> call.exceptionally(cancelled -> "").join().equals("moved"));
        assertThat(picky.pending(key, () -> completedFuture("on its own thread"))
                        .join())
                .isEqualTo("on its own thread");
    }

    private static int waitsSince(long began) {
        return (int) ((System.nanoTime() - began) / WAIT.toNanos());
    }

    @ParameterizedTest
    @EnumSource
    void aSlowLoadOnAnotherNodeIsJoinedByOneMoreForEachWaitAndItsValueEndsTheWaiting(Form form) {
        Node.Builder application = Node.on(RedisServer.shared())
                .steady()
                .properties("tagcache.lock.wait=" + WAIT, "tagcache.lock.expiry=10m")
                .beans(Work.class);
        try (Node there = application.start();
                Node here = application.start()) {
            Background<String> first = firstCaller(there, form, () -> "theirs");
            Gate ownLoads = new Gate();
            long began = System.nanoTime();
            List<Background<String>> callers = IntStream.range(0, CALLERS)
                    .mapToObj(number -> Background.call(() -> form.call(here, key, () -> ownLoads.passWith(counted()))))
                    .toList();

            await().until(() -> loads.get() >= 1);
            gate.open();
            first.join();

            await().until(() -> callers.stream().filter(Background::isDone).count() + loads.get() == CALLERS);
            assertThat(loads).hasValueLessThanOrEqualTo(waitsSince(began));
            ownLoads.open();
            assertThat(outcomes(callers)).contains("theirs");
        }
    }

    @ParameterizedTest
    @MethodSource("all")
    void aLoadThatMeetsAnEvictionIsRepeatedOnce(Stores.Kind store, Form form) {
        Node node = patient.on(store);
        firstCaller(node, form, () -> "old");
        node.manager().evictTags(key);
        List<Background<String>> waiters = form.waiters(node, CALLERS, key, this::counted);

        gate.open();

        assertThat(outcomes(waiters)).doesNotContain("old");
        assertThat(loads).hasValue(1);
    }

    @ParameterizedTest
    @MethodSource("all")
    void aFailedLoadIsTriedOnceMoreAndThenThoseWhoWaitedShareItsFailure(Stores.Kind store, Form form) {
        Node node = patient.on(store);
        Gate retry = new Gate();
        firstCaller(node, form, () -> failWith(new IllegalStateException()));
        List<Background<String>> waiters =
                form.waiters(node, CALLERS, key, () -> failWith(retry.passWith(new ArithmeticException(counted()))));

        gate.open();
        retry.awaitReached();
        retry.open();

        assertThat(outcomes(waiters)).containsOnly("ArithmeticException");
        assertThat(loads).hasValue(1);
        assertThat(form.call(node, key, () -> "recovered")).isEqualTo("recovered");
    }

    @ParameterizedTest
    @MethodSource("all")
    void aDenialOrACancellationIsNeverShared(Stores.Kind store, Form form) {
        Node node = patient.on(store);
        firstCaller(node, form, () -> failWith(new AccessDeniedException("no")));
        List<Background<String>> waiters = form.waiters(node, CALLERS, key, () -> switch (loads.incrementAndGet()) {
            case 1, 2 -> failWith(new IllegalStateException(new AccessDeniedException("no")));
            case 3, 4 -> failWith(new CancellationException());
            default -> "allowed";
        });

        gate.open();

        assertThat(outcomes(waiters)).filteredOn("allowed"::equals).hasSize(CALLERS - 4);
    }

    @Test
    void callersWhoAreAllDeniedDoNotGoOneByOne() {
        Node node = patient.on(LOCAL);
        AtomicInteger running = new AtomicInteger();
        firstCaller(node, Form.SINGLE, () -> failWith(new AccessDeniedException("no")));
        List<Background<String>> waiters = Form.SINGLE.waiters(node, CALLERS, key, () -> {
            if (loads.incrementAndGet() > 1) {
                running.incrementAndGet();
                await().until(() -> running.get() >= 2);
            }
            return failWith(new AccessDeniedException("no"));
        });

        gate.open();

        assertThat(outcomes(waiters)).containsOnly("AccessDeniedException");
        assertThat(loads).hasValue(CALLERS);
    }

    @Test
    void aFailureIsSharedOnlyWithCallersOfTheSameMethodWhoWantAllOfItsKeys() {
        Node node = patient.on(LOCAL);
        Picky picky = node.bean(Picky.class);
        for (int round = 0; round < 20; round++) {
            String good = "good " + newKey();
            List<String> both = List.of(good, "bad " + good);
            Gate first = new Gate();
            Background.call(() -> picky.batch(both, first::pass));
            first.awaitReached();
            List<Background<Object>> callers = IntStream.range(0, 8)
                    .mapToObj(number -> Background.<Object>waiter(node.cache("picky"), () -> switch (number) {
                        case 3 -> picky.batch(List.of(good), () -> {}).get(good);
                        case 4 -> picky.single(both.get(1));
                        default -> catchThrowable(() -> picky.batch(both, () -> {}));
                    }))
                    .toList();

            first.open();

            assertThat(callers.subList(3, 5)).extracting(Background::join).containsOnly("found");
        }
    }

    @ParameterizedTest
    @MethodSource("all")
    void anInterruptedCallerStopsWaitingAndKeepsItsFlag(Stores.Kind store, Form form) {
        Node node = patient.on(store);
        Background<String> first = firstCaller(node, form, () -> "value");
        Background<String> interrupted = Background.waiter(
                form.cache(node),
                () -> form.outcome(node, key, this::counted) + " "
                        + Thread.currentThread().isInterrupted());

        interrupted.interrupt();

        assertThat(interrupted.join()).isEqualTo("CancellationException true");
        assertThat(loads).hasValue(0);
        gate.open();
        assertThat(first.join()).isEqualTo("value");
    }
}
