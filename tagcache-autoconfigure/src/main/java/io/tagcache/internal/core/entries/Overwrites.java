package io.tagcache.internal.core.entries;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.evicting.Evictor;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.transaction.Transaction;
import java.util.concurrent.CompletableFuture;

/** Begins the writes that replace entries on every node. */
public final class Overwrites {

    private final Store store;
    private final NearCache near;
    private final Evictor evictor;

    public Overwrites(Store store, NearCache near, Evictor evictor) {
        this.store = store;
        this.near = near;
        this.evictor = evictor;
    }

    /** Begins the write of a value that a method makes once the future has completed. It evicts as {@link CacheCore#evict} does. */
    public CompletableFuture<Overwrite> ofMethodResult(CallContext call) {
        Transaction transaction = call.transaction();
        CompletableFuture<Stamp> now = transaction == null ? store.stamp() : completedFuture(transaction.start());
        return call.resume(now).thenApply(stamp -> new Overwrite(near, evictor, call, call.oldest(stamp), true));
    }

    /**
     * Begins the write of a value of unknown age. Outside a transaction it counts as made when its key is evicted. It leaves
     * other scopes alone: callers that put what they have just read would keep evicting each other.
     */
    public Overwrite ofGivenValue(CallContext call) {
        Transaction transaction = call.transaction();
        return new Overwrite(near, evictor, call, transaction == null ? null : transaction.start(), false);
    }
}
