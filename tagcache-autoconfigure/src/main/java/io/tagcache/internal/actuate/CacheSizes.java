package io.tagcache.internal.actuate;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Counts the entries of all caches at once and remembers the answer briefly, so that a scrape takes one round trip and
 * one short wait, however many caches it asks about.
 */
final class CacheSizes {

    private static final long LONGEST_WAIT = Duration.ofMillis(250).toNanos();
    private static final long MEMORY = Duration.ofSeconds(1).toNanos();

    private final DefaultTagCacheManager manager;
    private final Store store;
    private final Lock lock = new ReentrantLock();

    private Map<String, Double> sizes = Map.of();
    private long countedAt;

    CacheSizes(DefaultTagCacheManager manager) {
        this.manager = manager;
        this.store = manager.store();
    }

    /** Returns the number of entries, or NaN if Redis does not tell. */
    double of(CacheCore cache) {
        lock.lock();
        try {
            if (!sizes.containsKey(cache.id()) || System.nanoTime() - countedAt > MEMORY) {
                List<String> ids =
                        manager.getCacheNames().stream().map(TagIds::ofCache).toList();
                sizes = store.isRemote() ? inRedis(ids) : inThisJvm(ids);
                countedAt = System.nanoTime();
            }
            return sizes.getOrDefault(cache.id(), Double.NaN);
        } finally {
            lock.unlock();
        }
    }

    private Map<String, Double> inRedis(List<String> ids) {
        CompletableFuture<List<Long>> answer = Futures.each(ids, store::count);
        List<Long> counts = answer.completeOnTimeout(List.of(), LONGEST_WAIT, TimeUnit.NANOSECONDS)
                .join();
        // The store counts zero in an outage, which a dashboard would show as an emptied cache.
        boolean known = !counts.isEmpty() && store.status().outage() == null;
        Map<String, Double> found = new HashMap<>();
        for (int i = 0; i < ids.size(); i++) {
            found.put(ids.get(i), known ? counts.get(i).doubleValue() : Double.NaN);
        }
        return found;
    }

    private Map<String, Double> inThisJvm(List<String> ids) {
        Map<String, Double> found = new HashMap<>();
        ids.forEach(id -> found.put(id, 0.0));
        manager.near().headers().forEach(header -> found.merge(header.tags().get(0), 1.0, Double::sum));
        return found;
    }
}
