package io.tagcache.jdbc.internal.report;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Counters for the most frequent of any number of keys. */
final class Counts<K> {

    private static final int MOST_KEPT = 2000;

    private final Cache<K, LongAdder> counts =
            Caffeine.newBuilder().maximumSize(MOST_KEPT).executor(Runnable::run).build();

    void add(K key) {
        counts.get(key, unused -> new LongAdder()).increment();
    }

    long of(K key) {
        LongAdder count = counts.getIfPresent(key);
        return count == null ? 0 : count.sum();
    }

    Set<K> keys() {
        return counts.asMap().keySet();
    }

    /** Returns the largest counts of the chosen keys, the largest first. */
    <T> List<T> top(Predicate<K> chosen, int limit, BiFunction<K, Long, T> shown) {
        return keys().stream()
                .filter(chosen)
                .map(key -> Map.entry(key, of(key)))
                .sorted(Map.Entry.<K, Long>comparingByValue().reversed())
                .limit(limit)
                .map(each -> shown.apply(each.getKey(), each.getValue()))
                .toList();
    }
}
