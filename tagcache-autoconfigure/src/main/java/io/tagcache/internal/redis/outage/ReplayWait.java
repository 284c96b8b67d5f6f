package io.tagcache.internal.redis.outage;

import java.time.Duration;

/**
 * Says whether a kept eviction must wait for its replay, or may return undelivered.
 *
 * <p>It waits for a lease after the link was lost. By then, if Redis is failing the other nodes too, their leases have ended,
 * and they will wait for this node before they read again. After that it returns only if Redis has lately been seen to be out
 * of reach. On a node that is merely slow to connect, as a busy one is to a Cluster, it goes on waiting.
 */
public final class ReplayWait {

    /** Ends the wait for an attempt that is stuck in the application's code, where no timeout applies. */
    private static final long LONGEST_WAIT = Duration.ofSeconds(30).toNanos();

    private final long lease;
    private final long lately;
    private long waitsUntil = System.nanoTime();
    private long unreachableUntil = waitsUntil;

    /** Other nodes wait for this one for a lease and the connect timeout, so it must be waiting again before that. */
    ReplayWait(Duration lease, Duration connectTimeout) {
        this.lease = lease.toNanos();
        this.lately = connectTimeout.plus(lease.dividedBy(2)).toNanos();
    }

    synchronized void linkLost() {
        waitsUntil = System.nanoTime() + lease;
        unreachableUntil = System.nanoTime();
    }

    /** Is told that an attempt to connect has failed, or that Redis is silent. */
    public synchronized void unreachable() {
        long now = System.nanoTime();
        if (now - waitsUntil >= 0) {
            unreachableUntil = now + lately;
        }
    }

    public synchronized boolean isOver() {
        long now = System.nanoTime();
        return now - unreachableUntil < 0 || now - unreachableUntil >= lease + LONGEST_WAIT;
    }
}
