package io.tagcache.internal.redis.log;

import java.util.concurrent.TimeUnit;

/** Converts between this JVM's monotonic clock and the server's, so that nodes agree on an entry's age. */
public final class ServerClock {

    private volatile long offset;

    /** Corrects the offset by as little as makes the server's time fall between a request and its reply. */
    public synchronized void observe(long serverMillis, long sentAt, long answeredAt) {
        long earliest = TimeUnit.MILLISECONDS.toNanos(serverMillis) - answeredAt;
        long latest = TimeUnit.MILLISECONDS.toNanos(serverMillis + 1) - sentAt;
        offset = Math.max(earliest, Math.min(latest, offset));
    }

    public long toServerMillis(long nanoTime) {
        return TimeUnit.NANOSECONDS.toMillis(nanoTime + offset);
    }

    public long toNanoTime(long serverMillis) {
        return TimeUnit.MILLISECONDS.toNanos(serverMillis) - offset;
    }
}
