package io.tagcache.internal.core.entries;

import io.tagcache.EntryOptions;
import io.tagcache.internal.store.Header;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How a caller wants its entries kept and loaded. Make one for each method, not for each call. Times are in nanoseconds.
 *
 * @param fits the values that the caller can take; an entry with another, as an earlier release of the application may
 *     have left, is a logged miss
 * @param exclusive whether one caller loads a missing key while the others wait
 * @param ttl the time to live, or zero for that of the cache
 * @param refreshAfter the age past which a hit is reloaded, or {@link Long#MAX_VALUE} for never
 * @param refreshInBackground whether that reload runs on another thread than its caller's
 * @param staleIfError how long past its time to live a value may stand in for a failed load
 * @param staleOn the exceptions, or causes, for which it may; empty for any
 * @param printedKeys whether a key that is only printed like the entry's evicts it
 * @param derived whether the entry gets the tags that are derived from what its load read
 * @param scoped false if the value is the same for all callers
 * @param copy whether a near hit is a copy for its caller, rather than one object for all
 */
public record EntryPolicy(
        Predicate<@Nullable Object> fits,
        boolean exclusive,
        long ttl,
        long refreshAfter,
        boolean refreshInBackground,
        long staleIfError,
        List<Class<?>> staleOn,
        boolean printedKeys,
        boolean derived,
        boolean scoped,
        boolean copy) {

    /** In effect no expiry, and small enough that two such times add up in nanoseconds. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private static final Duration SHORTEST = Duration.ofMillis(1);

    public static final EntryPolicy DEFAULT =
            new EntryPolicy(value -> true, true, 0, Long.MAX_VALUE, false, 0, List.of(), true, true, true, true);

    public static EntryPolicy of(EntryOptions options) {
        Duration ttl = options.getTtl();
        return ttl == null
                ? DEFAULT
                : new EntryPolicy(
                        DEFAULT.fits, true, nanos(ttl), Long.MAX_VALUE, false, 0, List.of(), true, true, true, true);
    }

    public boolean isDueForRefresh(Header header) {
        return refreshAfter != Long.MAX_VALUE && System.nanoTime() - header.storedAt() >= refreshAfter;
    }

    /** Returns a duration in nanoseconds, within the range that entries can have. */
    public static long nanos(Duration duration) {
        return duration.compareTo(LONGEST) > 0 ? LONGEST.toNanos() : Math.max(duration.toNanos(), SHORTEST.toNanos());
    }
}
