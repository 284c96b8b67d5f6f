package io.tagcache.load;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.context.ContextExecutorService;
import io.micrometer.context.ContextSnapshotFactory;
import io.tagcache.CacheTags;
import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A load covers the cached calls that it hands to other threads. Each pool's thread is older than the load. */
class OtherThreadsTest {

    private static final ThreadLocal<String> DECORATED = new ThreadLocal<>();
    private static final ExecutorService NO_BEAN = Executors.newSingleThreadExecutor();

    private static Node node;

    private final String key = UUID.randomUUID().toString();
    private final TagCache cache = node.cache(key);

    @BeforeAll
    static void start() {
        node = Node.local()
                .autoConfigure("TaskExecution")
                .properties("spring.task.execution.mode=force", "spring.task.execution.pool.core-size=1")
                .beans(Pools.class, Helper.class)
                .start();
        NO_BEAN.execute(() -> {});
    }

    @AfterAll
    static void stop() {
        node.close();
        NO_BEAN.shutdown();
    }

    private static Executor executor(String name) {
        Executor executor = node.context().getBean(name, Executor.class);
        supplyAsync(() -> "its thread is started", executor).join();
        return executor;
    }

    private String inner() {
        return cache.get(
                "inner", EntryOptions.tags(key), () -> UUID.randomUUID().toString());
    }

    /** The first load finds no inner entry, and the second does. */
    private void assertIsFollowed(Callable<String> handOff) {
        for (int load = 0; load < 2; load++) {
            Supplier<String> outer = () -> cache.get("outer", () -> handOff.call() + UUID.randomUUID());
            String before = outer.get();
            assertThat(outer.get()).isEqualTo(before);

            node.manager().evictTags(key);

            assertThat(cache.get("outer")).isNull();
            inner();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"applicationTaskExecutor", "own", "fixed", "single", "perTask", "adapted", "lambda"})
    void anExecutorBeanCarriesTheLoad(String name) {
        Executor executor = executor(name);

        assertIsFollowed(() -> supplyAsync(this::inner, executor).join());
    }

    @Test
    void soDoItsMethodsThatTakeCallables() {
        ExecutorService pool = (ExecutorService) executor("fixed");

        assertIsFollowed(() -> pool.submit(this::inner).get());
        assertIsFollowed(() ->
                pool.invokeAll(List.<Callable<String>>of(this::inner)).get(0).get());
    }

    @Test
    void anAsyncMethodCarriesTheLoadOnAnExecutorThatIsNoBean() {
        try (Node async = Node.local().beans(OwnAsync.class, Helper.class).start()) {
            assertIsFollowed(() -> async.bean(Helper.class).run(this::inner).join());
        }
    }

    @Test
    void micrometerCarriesTheLoad() {
        ExecutorService wrapped = ContextExecutorService.wrap(
                NO_BEAN, ContextSnapshotFactory.builder().build());

        assertIsFollowed(() -> wrapped.submit(this::inner).get());
    }

    @Test
    void reactorCarriesTheLoadWithAutomaticPropagation() {
        Hooks.enableAutomaticContextPropagation();
        try {
            assertIsFollowed(() -> Mono.just(1)
                    .publishOn(Schedulers.fromExecutor(NO_BEAN))
                    .map(one -> inner())
                    .contextWrite(context -> context)
                    .block());
            assertIsFollowed(() -> Mono.fromSupplier(this::inner)
                    .contextWrite(context -> context)
                    .toFuture()
                    .get());
        } finally {
            Hooks.disableAutomaticContextPropagation();
        }
    }

    @Test
    void anExecutorKeepsItsClassItsDecoratorAndItsOrder() {
        assertThat(node.context().getBean("own", ThreadPoolTaskExecutor.class).getThreadNamePrefix())
                .isEqualTo("own-");
        assertThat(node.context().getBean("fixed", ThreadPoolExecutor.class).getCorePoolSize())
                .isOne();
        for (String name : List.of("own", "applicationTaskExecutor")) {
            Executor executor = executor(name);
            assertThat(cache.get(
                            name, () -> supplyAsync(DECORATED::get, executor).join()))
                    .isEqualTo("decorated");
        }

        Executor byPriority = node.context().getBean("byPriority", Executor.class);
        List<Integer> ran = new CopyOnWriteArrayList<>();
        Gate busy = new Gate();
        CompletableFuture<String> last = new CompletableFuture<>();
        cache.get("ordered", () -> {
            byPriority.execute(new Job(0, () -> busy.passWith("")));
            byPriority.execute(new Job(3, () -> last.complete("")));
            byPriority.execute(new Job(2, () -> ran.add(2)));
            byPriority.execute(new Job(1, () -> ran.add(1)));
            return "";
        });
        busy.open();
        last.join();
        assertThat(ran).containsExactly(1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"own", "perTask"})
    void aTaskThatOutlivesItsLoadHasNone(String name) {
        Executor executor = executor(name);
        Gate ended = new Gate();
        List<CompletableFuture<Load>> late = new CopyOnWriteArrayList<>();
        cache.get(
                "outer",
                () -> late.add(supplyAsync(
                        () -> {
                            ended.passWith("");
                            CacheTags.add(key);
                            cache.evict("outer");
                            cache.get("outer", () -> "loaded again");
                            return CurrentLoad.get();
                        },
                        executor)));
        ended.open();

        assertThat(late.get(0).join()).isNull();
        node.manager().evictTags(key);
        assertThat(cache.get("outer", String.class)).isEqualTo("loaded again");
    }

    record Job(int priority, Runnable work) implements Runnable {

        @Override
        public void run() {
            work.run();
        }
    }

    static class Helper {

        @Async
        CompletableFuture<String> run(Supplier<String> work) {
            return completedFuture(work.get());
        }
    }

    @EnableAsync
    @Configuration(proxyBeanMethods = false)
    static class OwnAsync implements AsyncConfigurer {

        @Override
        public Executor getAsyncExecutor() {
            return NO_BEAN;
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Pools {

        @Bean
        TaskDecorator decorator() {
            return task -> () -> {
                DECORATED.set("decorated");
                task.run();
                DECORATED.remove();
            };
        }

        @Bean
        ThreadPoolTaskExecutor own(TaskDecorator decorator) {
            ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
            executor.setTaskDecorator(decorator);
            return executor;
        }

        @Bean
        ExecutorService fixed() {
            return Executors.newFixedThreadPool(1);
        }

        @Bean
        ExecutorService single() {
            return Executors.newSingleThreadExecutor();
        }

        @Bean
        SimpleAsyncTaskExecutor perTask() {
            return new SimpleAsyncTaskExecutor();
        }

        @Bean
        Executor adapted() {
            return new TaskExecutorAdapter(NO_BEAN);
        }

        @Bean
        Executor lambda() {
            return task -> NO_BEAN.submit(task);
        }

        @Bean
        ExecutorService byPriority() {
            return new ThreadPoolExecutor(
                    1,
                    1,
                    0,
                    TimeUnit.SECONDS,
                    new PriorityBlockingQueue<>(4, (one, other) -> ((Job) one).priority - ((Job) other).priority));
        }
    }
}
