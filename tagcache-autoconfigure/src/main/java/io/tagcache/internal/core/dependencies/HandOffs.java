package io.tagcache.internal.core.dependencies;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Remembers whether the loads of one cache hand work to other threads. Such work may be done before the load's own thread
 * begins to wait for it, and then only an earlier load can tell.
 */
public final class HandOffs {

    private static final Log logger = LogFactory.getLog(HandOffs.class);

    /** One sighting may be chance, so it is forgotten after this many loads. */
    private static final int LOADS_REMEMBERED = 64;

    private final String title;
    private final AtomicInteger loadsLeft = new AtomicInteger();
    private final AtomicBoolean logged = new AtomicBoolean();

    /** Takes what stands for the cache in messages. */
    public HandOffs(String title) {
        this.title = title;
    }

    void seen() {
        loadsLeft.set(LOADS_REMEMBERED);
    }

    /** Returns whether a load that begins now is expected to hand work off. */
    boolean expectedOfNextLoad() {
        return loadsLeft.get() > 0 && loadsLeft.decrementAndGet() >= 0;
    }

    void lostTrack() {
        if (!logged.getAndSet(true)) {
            logger.info(
                    "Other threads did too much during a load of " + title
                            + " to tell what was done for it, so any SQL write evicts its value (logged once). If it hands"
                            + " cached calls to a pool, make that pool a bean: named tags on those calls may be missed otherwise.");
        }
    }
}
