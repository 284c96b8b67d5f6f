package io.tagcache.internal.redis.outage;

import io.tagcache.internal.redis.connection.RedisErrors;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Logs each outage once, and its end. */
public final class OutageLog {

    private static final Log logger = LogFactory.getLog(OutageLog.class);
    private static final long QUIET_TIME = Duration.ofMinutes(1).toNanos();
    private static final String RECONNECTING = "reconnecting";

    private final Set<String> advised = new HashSet<>();
    private final Set<String> warnings = new HashSet<>();
    private final AtomicBoolean warnedFull = new AtomicBoolean();
    private volatile long quietOnBugsUntil = System.nanoTime();
    private boolean logged;
    private long quietUntil = System.nanoTime();
    private volatile String reason = RECONNECTING;

    public String reason() {
        return reason;
    }

    /** A fault may break every new link at its first use, so after one loss the next are not logged for a while. */
    public void lost(Throwable cause) {
        long now = System.nanoTime();
        if (now - quietUntil >= 0) {
            advised.clear();
            quietUntil = now + QUIET_TIME;
            note(cause, !logged);
        } else {
            note(cause, false);
        }
    }

    public void unreachable(Throwable cause) {
        note(cause, !logged);
    }

    /** A cause that an operator must fix is logged even if the outage has been logged already. */
    private void note(Throwable cause, boolean mustLog) {
        logIfBug(cause);
        reason = RedisErrors.explain(cause);
        String advice = RedisErrors.advice(cause);
        if ((!advice.isEmpty() && advised.add(advice)) || mustLog) {
            logged = true;
            logger.warn("Redis is unavailable, so methods run uncached and evictions are kept for replay: " + reason);
        }
    }

    /** Logs a failed request, from any thread. An error that breaks the link is also logged, once, as an outage. */
    void requestFailed(Throwable error) {
        logIfBug(error);
        if (RedisErrors.isFull(error) && !warnedFull.getAndSet(true)) {
            logger.warn("Redis is full, so new values are not cached; hits and evictions go on."
                    + " Raise its maxmemory, or give it a maxmemory-policy other than noeviction");
        } else if (logger.isDebugEnabled()) {
            logger.debug("A request to Redis failed: " + RedisErrors.explain(error));
        }
    }

    private void logIfBug(Throwable error) {
        long now = System.nanoTime();
        if (RedisErrors.isBug(error) && now - quietOnBugsUntil >= 0) {
            quietOnBugsUntil = now + QUIET_TIME;
            logger.error(
                    "This is a bug in tagcache, not a failure of Redis. The work goes on as in an outage (logged once a minute)",
                    error);
        }
    }

    public void ended() {
        if (logged) {
            logger.info("Redis is back, and caching has resumed");
        }
        logged = false;
        reason = RECONNECTING;
    }

    public void warnOnce(String warning) {
        if (warnings.add(warning)) {
            logger.warn(warning);
        }
    }

    static void evictionWhileStopped() {
        logger.warn("The cache is stopped, so evictions are kept until it is started or closed."
                + " Until then, other nodes may serve their entries");
    }

    static void evictionsLost(int tags) {
        logger.error("Evictions could not be delivered to Redis before shutdown, so other nodes may serve their entries"
                + " until those expire. Tags and keys lost: " + tags);
    }
}
