package io.tagcache.internal.core.entries;

import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;

/**
 * What one cache has done on this node since it started.
 *
 * @param nearHits hits served from this JVM's memory
 * @param storeHits hits served from Redis, from another caller's load, or from the caller's own transaction
 * @param misses reads that found nothing to serve
 * @param puts entries stored, by loads and by writes
 * @param evictions evictions of a key or of the whole cache; an eviction by tag belongs to no one cache
 * @param lockWaits reads that waited for another caller's load
 * @param notStored values that were not stored, for each reason
 * @param verifications hits that were compared with a fresh result, for each verdict
 */
public record CacheCounters(
        LongAdder nearHits,
        LongAdder storeHits,
        LongAdder misses,
        LongAdder puts,
        LongAdder evictions,
        LongAdder lockWaits,
        Map<NotStored, LongAdder> notStored,
        Map<Verdict, LongAdder> verifications) {

    public CacheCounters() {
        this(
                new LongAdder(),
                new LongAdder(),
                new LongAdder(),
                new LongAdder(),
                new LongAdder(),
                new LongAdder(),
                countsBy(NotStored.class),
                countsBy(Verdict.class));
    }

    private static <E extends Enum<E>> Map<E, LongAdder> countsBy(Class<E> type) {
        Map<E, LongAdder> counts = new EnumMap<>(type);
        EnumSet.allOf(type).forEach(constant -> counts.put(constant, new LongAdder()));
        return Collections.unmodifiableMap(counts);
    }

    /** Returns the count of values that were not stored because one of their tags was evicted during the load. */
    public LongAdder fencedFills() {
        return Objects.requireNonNull(notStored.get(NotStored.EVICTED_WHILE_LOADING));
    }

    public void count(NotStored reason) {
        Objects.requireNonNull(notStored.get(reason)).increment();
    }

    public void count(Verdict verdict) {
        Objects.requireNonNull(verifications.get(verdict)).increment();
    }
}
