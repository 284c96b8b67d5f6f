package io.tagcache.jdbc.callers;

import static io.tagcache.jdbc.callers.Library.unique;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.tagcache.CacheTags;
import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Gate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** Cached calls on threads to which nothing carries a load. Each pool's threads are older than the loads. */
class OtherThreadsTest {

    private static final ExecutorService POOL = Executors.newFixedThreadPool(1);
    private static final ExecutorService UNRELATED = Executors.newFixedThreadPool(1);

    private static Library library;

    private final String key = unique();

    @BeforeAll
    static void start() {
        library = new Library(node -> node);
        POOL.execute(() -> {});
        UNRELATED.execute(() -> {});
        IntStream.range(0, 100).parallel().forEach(library.node.cache("warm")::get);
    }

    @AfterAll
    static void stop() {
        library.close();
        POOL.shutdown();
        UNRELATED.shutdown();
    }

    /** The inner call is a hit each time, so no SQL tells what the outer one has read. */
    private static void assertIsFresh(int id, Supplier<String> outer) {
        for (int write = 0; write < 5; write++) {
            String title = library.rename(id);
            library.cached(id);

            assertThat(outer.get()).contains(title).isEqualTo(outer.get());
        }
    }

    private static String onceWaiting(Thread caller, int id) {
        TwoNodes.soon().until(() -> LockSupport.getBlocker(caller) != null);
        return library.cached(id);
    }

    @Test
    void aParallelStreamIsFollowed() {
        assertIsFresh(
                20,
                () -> library.methods.outer(
                        key,
                        () -> IntStream.rangeClosed(1, 40)
                                .parallel()
                                .mapToObj(library::cached)
                                .collect(Collectors.joining("", "", unique()))));
    }

    @Test
    void aForkJoinWorkerCountsWhileTheLoadsOwnThreadIsBusy() {
        assertIsFresh(
                1,
                () -> library.methods.outer(
                        key, () -> spinFor(task -> ForkJoinPool.commonPool().execute(task), 1)));
    }

    private static String spinFor(Executor pool, int id) {
        CompletableFuture<String> title = supplyAsync(() -> library.cached(id), pool);
        while (!title.isDone()) {
            Thread.onSpinWait();
        }
        return title.join() + unique();
    }

    @Test
    void aPlainPoolCountsForAWaitingLoadAndThenForItsMethodsBusyOnes() {
        Thread caller = Thread.currentThread();
        TagCache cache = library.node.cache(key);

        assertIsFresh(
                2,
                () -> cache.get(
                        1, () -> supplyAsync(() -> onceWaiting(caller, 2), POOL).join() + unique()));
        assertIsFresh(2, () -> cache.get(2, () -> spinFor(POOL, 2)));
    }

    @Test
    void aPlainPoolCountsForAFuture() {
        assertIsFresh(
                3,
                () -> library.methods
                        .future(key, () -> supplyAsync(() -> library.cached(3) + unique(), POOL))
                        .join());
    }

    @Test
    @SuppressWarnings("LockNotBeforeTry") // Nobody else uses the lock.
    void aLoadThatIsBusyOrWaitsForALockTakesNothingFromOtherThreads() {
        TagCache cache = library.node.cache(key);
        library.cached(4);
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        CompletableFuture<String> locked = supplyAsync(
                () -> cache.get("locked", () -> {
                    lock.lock();
                    return unique();
                }),
                UNRELATED);
        TwoNodes.soon().until(lock::hasQueuedThreads);
        cache.get("busy", () -> spinFor(POOL, 4));
        lock.unlock();
        locked.join();

        library.rename(4);

        assertThat(cache.get("locked")).isNotNull();
        assertThat(cache.get("busy")).isNotNull();
    }

    @Test
    void whatAThreadWaitsForAfterItsLoadIsNoSignThatItsMethodHandsWorkOff() {
        TagCache cache = library.node.cache(key);
        Gate first = new Gate();
        Gate overlapping = new Gate();
        CompletableFuture<String> otherWork = new CompletableFuture<>();
        CompletableFuture<String> caller = supplyAsync(
                () -> cache.get("first", () -> first.passWith(library.query(5))) + otherWork.join(), UNRELATED);
        first.awaitReached();
        CompletableFuture<String> miss = supplyAsync(
                () -> library.node.cache(key + "other").get(1, () -> overlapping.passWith(library.query(5))), POOL);
        overlapping.awaitReached();
        first.open();
        TwoNodes.soon().until(() -> otherWork.getNumberOfDependents() > 0);
        overlapping.open();
        miss.join();
        otherWork.complete("");
        caller.join();

        library.cached(10);
        cache.get("busy", () -> spinFor(POOL, 10));
        library.rename(10);

        assertThat(cache.get("busy")).isNotNull();
    }

    @Test
    void aThreadThatServesARequestCountsOnlyForTheLoadsOfThatRequest() {
        RequestAttributes request = mock(RequestAttributes.class);
        library.cached(6);
        library.cached(7);
        CompletableFuture<String> result = new CompletableFuture<>();
        CompletableFuture<String> load = serving(request, () -> library.methods.future(key, () -> result));
        supplyAsync(() -> serving(request, () -> library.cached(6)), POOL).join();
        supplyAsync(() -> serving(mock(RequestAttributes.class), () -> library.cached(7)), POOL)
                .join();

        try (CacheTags.Recording tags = CacheTags.record()) {
            result.complete("loaded");
            load.join();
            library.methods.future(key, () -> result).join();
            assertThat(tags.tags()).contains("book 6").doesNotContain("book 7");
        }
    }

    private static <T> T serving(RequestAttributes request, Supplier<T> work) {
        RequestContextHolder.setRequestAttributes(request);
        try {
            return work.get();
        } finally {
            RequestContextHolder.resetRequestAttributes();
        }
    }

    @Test
    void unrelatedCallersDoNotKeepAWaitingLoadOutOfTheCache() {
        TagCache cache = library.node.cache(key);

        loadBeside(cache, () -> {
            cache.get("spoiled", () -> {
                CurrentLoad.get().spoil();
                CurrentLoad.get().readUnder("schema", "acme", null, false);
                return "";
            });
            for (int call = 0; call < 6000; call++) {
                library.cached(8);
            }
        });

        assertThat(cache.get("slow")).isNotNull();
        library.rename(9);
        assertThat(cache.get("slow")).isNotNull();
        library.rename(5);
        assertThat(cache.get("slow")).isNull();
    }

    @Test
    void aLoadThatCannotTakeAllTheTagsOfOtherThreadsIsNotCached() {
        // The first value that any write evicts is stored only once the writers know that they must evict such values.
        for (TagCache cache : List.of(library.node.cache(key + "first"), library.node.cache(key))) {
            loadBeside(cache, () -> {
                for (int call = 0; call < 3; call++) {
                    String[] tags =
                            IntStream.range(0, 2000).mapToObj(tag -> unique()).toArray(String[]::new);
                    cache.get(call, EntryOptions.tags(tags), () -> "");
                }
                cache.get("part", EntryOptions.tags(key), () -> "");
            });

            library.node.manager().evictTags(key);

            assertThat(cache.get("slow")).isNull();
        }
    }

    private static void loadBeside(TagCache cache, Runnable otherCalls) {
        Gate slow = new Gate();
        CompletableFuture<String> load =
                supplyAsync(() -> cache.get("slow", () -> slow.passWith(library.query(5))), UNRELATED);
        slow.awaitReached();
        otherCalls.run();
        slow.open();
        load.join();
    }
}
