package io.tagcache.internal.redis;

import java.time.Duration;

/**
 * The time after the loss of a link in which kept evictions wait for their replay.
 *
 * <p>It lasts at least a lease. By then, if Redis is failing the other nodes too, their leases have ended, and they will wait
 * for this node before they read again. After that it ends only once Redis is seen to be out of reach. A node that is merely
 * slow to connect, as a busy one is to a Cluster, goes on waiting.
 */
final class ReplayWait {

    /** Ends the wait for an attempt that is stuck in the application's code, where no timeout applies. */
    private static final long LONGEST_EXTENSION = Duration.ofSeconds(30).toNanos();

    private final long lease;
    private boolean over = true;
    private long beganAt;

    ReplayWait(Duration lease) {
        this.lease = lease.toNanos();
    }

    synchronized void begin() {
        over = false;
        beganAt = System.nanoTime();
    }

    /** Is told that an attempt to connect has failed, or that Redis is silent. */
    synchronized void unreachable() {
        over |= System.nanoTime() - beganAt >= lease;
    }

    synchronized void end() {
        over = true;
    }

    synchronized boolean isOver() {
        return over || System.nanoTime() - beganAt >= lease + LONGEST_EXTENSION;
    }
}
