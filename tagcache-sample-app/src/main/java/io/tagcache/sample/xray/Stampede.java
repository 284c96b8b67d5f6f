package io.tagcache.sample.xray;

import io.tagcache.TagCacheManager;
import io.tagcache.sample.news.Blocks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.stereotype.Component;

/** Evicts a block, lets a crowd ask for it in the same instant, and counts how many of them ran the query. */
@Component
public class Stampede {

    private static final int READERS = 200;

    private final Executor threads = new SimpleAsyncTaskExecutor("reader-");
    private final TagCacheManager caches;
    private final Blocks blocks;
    private final Probe probe;

    Stampede(TagCacheManager caches, Blocks blocks, Probe probe) {
        this.caches = caches;
        this.blocks = blocks;
        this.probe = probe;
    }

    public synchronized Result run() {
        caches.evictTags("most-read");
        Phaser start = new Phaser(READERS);
        List<CompletableFuture<Integer>> loads = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> read(start), threads))
                .limit(READERS)
                .toList();
        return new Result(
                READERS, loads.stream().mapToInt(CompletableFuture::join).sum());
    }

    private int read(Phaser start) {
        start.arriveAndAwaitAdvance();
        return probe.watch(blocks::mostRead).heard().loaded().size();
    }

    public record Result(int readers, int loads) {}
}
