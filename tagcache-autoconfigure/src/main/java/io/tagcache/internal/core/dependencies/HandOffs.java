package io.tagcache.internal.core.dependencies;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Remembers whether the loads of one cache hand work to other threads. Such work may be done before the load's own thread
 * begins to wait for it, and then only an earlier load can tell.
 */
public final class HandOffs {

    /** One sighting may be chance, so it is forgotten after this many loads. */
    private static final int LOADS_REMEMBERED = 64;

    private final AtomicInteger loadsLeft = new AtomicInteger();

    void seen() {
        loadsLeft.set(LOADS_REMEMBERED);
    }

    /** Returns whether a load that begins now is expected to hand work off. */
    boolean expectedOfNextLoad() {
        return loadsLeft.get() > 0 && loadsLeft.decrementAndGet() >= 0;
    }
}
