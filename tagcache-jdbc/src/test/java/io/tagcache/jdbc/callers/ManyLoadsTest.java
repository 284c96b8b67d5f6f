package io.tagcache.jdbc.callers;

import static io.tagcache.jdbc.callers.Library.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tagcache.jdbc.testing.TwoNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** More loads at once than a node follows into a pool that is no bean. */
class ManyLoadsTest {

    private static final int FOLLOWED = 1024;

    private final ExecutorService pool = Executors.newFixedThreadPool(1);
    private final Library library = new Library(node -> node);
    private final List<CompletableFuture<String>> results = new ArrayList<>();
    private CompletableFuture<Boolean> go = new CompletableFuture<>();

    @BeforeEach
    void startThePoolsThread() {
        pool.execute(() -> {});
        library.cached(1);
    }

    @AfterEach
    void stop() {
        finishLoads();
        library.close();
        pool.shutdown();
    }

    /** Begins loads that read a cached value in the pool, once they may go on. */
    private void beginLoads(int count) {
        AtomicInteger begun = new AtomicInteger();
        for (int key = 0; key < count; key++) {
            results.add(library.methods.future("load " + key, () -> {
                begun.incrementAndGet();
                return go.thenApplyAsync(ready -> library.cached(1), pool);
            }));
        }
        TwoNodes.soon().until(() -> begun.get() == count);
    }

    private void finishLoads() {
        go.complete(true);
        results.forEach(CompletableFuture::join);
        go = new CompletableFuture<>();
    }

    private long cachedAmong(int count) {
        Supplier<CompletableFuture<String>> again = () -> CompletableFuture.completedFuture("loaded again");
        return IntStream.range(0, count)
                .mapToObj(key -> library.methods.future("load " + key, again).join())
                .filter("first"::equals)
                .count();
    }

    @Test
    void noLoadIsCachedWithoutTheNamedTagsOfItsParts() {
        // The first value that any write evicts is stored only once the writers know that they must evict such values.
        for (int round = 0; round < 2; round++) {
            beginLoads(FOLLOWED + 50);
            finishLoads();
            library.node.manager().evictTags("book 1");
            library.cached(1);
        }

        assertThat(cachedAmong(FOLLOWED + 50)).isZero();
    }

    @Test
    void theLoadsThatCameFirstAreCachedSoThatAnOverloadEnds() {
        beginLoads(FOLLOWED + 50);
        finishLoads();

        assertThat(cachedAmong(50)).isEqualTo(50);
    }

    @Test
    void loadsThatNeverEndMakeRoomForNewOnes() {
        beginLoads(FOLLOWED);

        await().atMost(Duration.ofMinutes(1))
                .until(() -> Library.isCached(() -> library.methods.outer("new", () -> library.query(2) + unique())));
    }
}
