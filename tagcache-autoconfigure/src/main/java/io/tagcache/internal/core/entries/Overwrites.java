package io.tagcache.internal.core.entries;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Collected;
import io.tagcache.internal.core.evicting.Evictor;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.transaction.StagedEntry;
import io.tagcache.internal.transaction.Transaction;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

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
        return call.resume(now).thenApply(stamp -> new Overwrite(call, call.oldest(stamp), true));
    }

    /**
     * Begins the write of a value of unknown age. Outside a transaction it counts as made when its key is evicted. It leaves
     * other scopes alone: callers that put what they have just read would keep evicting each other.
     */
    public Overwrite ofGivenValue(CallContext call) {
        Transaction transaction = call.transaction();
        return new Overwrite(call, transaction == null ? null : transaction.start(), false);
    }

    /** One write. It is begun before its value is made, and holds nothing. */
    public final class Overwrite {

        private final CallContext call;
        private final @Nullable Stamp stamp;
        private final int mark;
        private final boolean evictsAliases;

        private Overwrite(CallContext call, @Nullable Stamp stamp, boolean evictsAliases) {
            this.call = call;
            this.stamp = stamp;
            this.mark = call.mark();
            this.evictsAliases = evictsAliases;
        }

        /** Evicts the key, and stores the entry, if there is one, unless one of its tags has been evicted since the write began. */
        public CompletableFuture<?> put(KeyInCache target, @Nullable Entry entry, Collected collected) {
            EntryKey key = target.key();
            List<String> ids = evictsAliases
                    ? target.cache().aliases().replacedBy(key.unscoped(), target.given())
                    : List.of((target.cache().scopes().putCrossesScopes(key) ? key.unscoped() : key).id());

            Stamp asOf = stamp == null ? null : collected.stamp(stamp);
            if (entry == null) {
                return evictor.evict("put", ids, List.of(), call);
            } else if (call.transaction() != null && asOf != null) {
                call.transaction().evictLater(ids, List.of());
                Fill fill = new Fill(key, entry, asOf, Set.of(), Fill.ANY, Store.NO_LOCK);
                boolean staged =
                        call.transaction().stage(new StagedEntry(target.cache().name(), fill, near.position()), mark);
                return staged ? evictor.deferred(call) : evictor.evict("put", ids, List.of(), call);
            }
            return evictor.evictNow("put", ids, List.of(), asOf == null ? Stamp.NONE : asOf, call)
                    .thenCompose(evicted -> target.cache()
                            .writer()
                            .overwrite(key, entry, asOf == null ? evicted.position() : asOf, evicted, call));
        }
    }
}
