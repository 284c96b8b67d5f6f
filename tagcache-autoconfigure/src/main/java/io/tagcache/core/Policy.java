package io.tagcache.core;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** How a caller wants its entries kept and loaded. Make one for each method, not for each call. */
public final class Policy {

    /** In effect no expiry, and small enough that two such times add up in nanoseconds. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private static final Duration SHORTEST = Duration.ofMillis(1);

    static final Policy DEFAULT = new Policy(Object.class, null, null, null, true);

    final long refreshAfter;
    final long staleIfError;
    final boolean exclusive;

    private final Class<?> type;
    private final long ttl;

    /**
     * Makes a policy.
     *
     * @param type what a value must be an instance of; an entry with another, as an earlier release of the application
     *     may have left, is a logged miss
     * @param ttl the time to live, or null for that of the cache
     * @param refreshAfter the age past which a hit asks for a reload, or null for never
     * @param staleIfError how long past its time to live a value may stand in for a failed load, or null for not at all
     * @param exclusive whether one caller loads a missing key while the others wait
     */
    public Policy(
            Class<?> type,
            @Nullable Duration ttl,
            @Nullable Duration refreshAfter,
            @Nullable Duration staleIfError,
            boolean exclusive) {
        this.type = ClassUtils.resolvePrimitiveIfNecessary(type);
        this.ttl = ttl == null ? 0 : nanos(ttl);
        this.refreshAfter = refreshAfter == null ? Long.MAX_VALUE : nanos(refreshAfter);
        this.staleIfError = staleIfError == null ? 0 : nanos(staleIfError);
        this.exclusive = exclusive;
    }

    long ttlOr(long cacheDefault) {
        return ttl == 0 ? cacheDefault : ttl;
    }

    boolean accepts(@Nullable Object value) {
        return value == null || type.isInstance(value);
    }

    static long nanos(Duration duration) {
        return duration.compareTo(LONGEST) > 0 ? LONGEST.toNanos() : Math.max(duration.toNanos(), SHORTEST.toNanos());
    }
}
