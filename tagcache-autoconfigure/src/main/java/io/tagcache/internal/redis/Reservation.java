package io.tagcache.internal.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

/**
 * What lets a fill in parts store its entry, unless the key is evicted first. It must be made before the fill's fence.
 *
 * @param token the value of the reservation's key
 * @param askedAt the time before it was requested
 */
record Reservation(long token, long askedAt) {
    /**
     * A reservation lasts this long, and a millisecond more for each tag if those are known. All fills of a batch take
     * each step together, so it must outlast the steps of thousands on a slow server.
     */
    static final long MILLIS = 20_000;

    /** Returns whether there is ample time left to attach this many tags. */
    boolean lastsFor(int tags) {
        return NANOSECONDS.toMillis(System.nanoTime() - askedAt) + tags < MILLIS / 10;
    }
}
