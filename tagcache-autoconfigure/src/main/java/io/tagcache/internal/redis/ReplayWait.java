package io.tagcache.internal.redis;

import java.time.Duration;

/**
 * The time after the loss of a link in which kept evictions wait for their replay.
 *
 * <p>It lasts at least a lease. By then, if Redis is failing the other nodes too, their leases have ended, and they will wait
 * for this node before they read again. After that it ends only once Redis is seen to be out of reach: an attempt to connect
 * fails, or nothing arrives for a timeout. A node that is merely slow to connect, as to a large Cluster, goes on waiting.
 */
final class ReplayWait {

    /** A longer gap between two checks is a pause of this JVM, which says nothing about Redis. */
    private static final long LONGEST_GAP = Duration.ofMillis(50).toNanos();

    private final long lease;
    private final long longestSilence;
    private volatile boolean answered;
    private boolean over = true;
    private long beganAt;
    private long checkedAt;
    private long silence;

    ReplayWait(RedisSettings settings) {
        this.lease = settings.lease().toNanos();
        this.longestSilence = Math.min(lease, settings.timeout().toNanos());
    }

    synchronized void begin() {
        over = false;
        beganAt = System.nanoTime();
        checkedAt = beganAt;
        silence = 0;
    }

    /** Is told by the I/O thread that bytes have come from Redis. */
    void answered() {
        if (!answered) {
            answered = true;
        }
    }

    /** Is told that an attempt to connect has failed. */
    synchronized void unreachable() {
        over |= System.nanoTime() - beganAt >= lease;
    }

    /** Adds up the time for which Redis has been silent. It must be called often. */
    synchronized void checkSilence() {
        long now = System.nanoTime();
        if (answered) {
            answered = false;
            silence = 0;
        } else {
            silence += Math.min(now - checkedAt, LONGEST_GAP);
        }
        checkedAt = now;
        if (silence >= longestSilence) {
            unreachable();
        }
    }

    synchronized void end() {
        over = true;
    }

    synchronized boolean isOver() {
        return over;
    }
}
