package io.tagcache.internal.core.entries;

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
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A write that replaces entries on every node. It is begun before its value is made, and holds nothing. */
public final class Overwrite {

    private final NearCache near;
    private final Evictor evictor;
    private final CallContext call;
    private final @Nullable Stamp stamp;
    private final int mark;
    private final boolean evictsAliases;

    Overwrite(NearCache near, Evictor evictor, CallContext call, @Nullable Stamp stamp, boolean evictsAliases) {
        this.near = near;
        this.evictor = evictor;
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
