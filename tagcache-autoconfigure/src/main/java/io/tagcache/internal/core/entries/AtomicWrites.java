package io.tagcache.internal.core.entries;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Collected;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.transaction.StagedEntry;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The writes of one cache that depend on what it holds. They take no lock, and are for blocking callers. */
public final class AtomicWrites {

    /**
     * Each further attempt means that the key was evicted again, and an entry that is evicted at once may be left out.
     */
    private static final int MOST_ATTEMPTS = 10;

    private final CacheCore cache;
    private final Store store;
    private final NearCache near;
    private final Overwrites overwrites;

    public AtomicWrites(CacheCore cache, Store store, NearCache near, Overwrites overwrites) {
        this.cache = cache;
        this.store = store;
        this.near = near;
        this.overwrites = overwrites;
    }

    /** Reads past the near cache, whose copy may be of a version that is being replaced. */
    public Latest latest(EntryKey key, CallContext call) {
        StagedEntry staged =
                call.transaction() == null ? null : call.transaction().staged(key);
        Hit own = staged == null
                ? null
                : cache.reader().staged(staged, call.await(store.stamp()), EntryPolicy.DEFAULT, call);
        if (staged != null && own != null) {
            return new Latest(own, Found.valid(staged.fill().entry()));
        }
        Stamp asOf = near.position();
        Found found = call.await(store.read(key, List.of()));
        return new Latest(
                cache.reader().count(cache.reader().stored(key, found, asOf, false, EntryPolicy.DEFAULT, call)), found);
    }

    public boolean compareAndSet(EntryKey key, long expected, @Nullable Object value, CallContext call) {
        Hit current = forChange(key, call);
        return current != null
                && current.header().token() == expected
                && swap(key, current, value, call) == Fill.Outcome.REPLACED;
    }

    public @Nullable Object update(EntryKey key, UnaryOperator<@Nullable Object> change, CallContext call) {
        for (Hit current = forChange(key, call); current != null; current = forChange(key, call)) {
            Object value = change.apply(current.value());
            Fill.Outcome outcome = swap(key, current, value, call);
            if (outcome != Fill.Outcome.OCCUPIED) {
                return outcome == Fill.Outcome.REPLACED ? value : null;
            }
        }
        return null;
    }

    /** In an outage the entry may well be there, and must not come back without the change. */
    private @Nullable Hit forChange(EntryKey key, CallContext call) {
        Latest latest = latest(key, call);
        if (latest.found().state() == Found.State.UNAVAILABLE) {
            call.await(cache.evictExactly(key, false, call));
        }
        return latest.hit();
    }

    private Fill.Outcome swap(EntryKey key, Hit current, @Nullable Object value, CallContext call) {
        byte[] bytes = cache.writer().encode(value).bytes();
        Entry entry = new Entry(current.header().rewritten(bytes.length), bytes);
        if (call.transaction() != null) {
            call.await(overwrites.ofGivenValue(call).put(new KeyInCache(cache, key, null), entry, Collected.NOTHING));
            return Fill.Outcome.REPLACED;
        }
        Fill.Outcome outcome = call.await(store.swap(key, current.header().token(), entry));
        if (outcome == Fill.Outcome.REPLACED) {
            cache.counters().puts().increment();
            call.await(cache.writer().announce(key, call));
        } else if (outcome == Fill.Outcome.UNAVAILABLE) {
            call.await(cache.evictExactly(key, false, call));
        }
        return outcome;
    }

    /** Returns the entry that was there, or null if there was none. */
    public @Nullable Hit putIfAbsent(KeyInCache target, @Nullable Object value, CallContext call) {
        EntryKey key = target.key();
        Entry entry = cache.writer().draft(target, value, List.of(), Collected.NOTHING, EntryPolicy.DEFAULT);
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            Stamp stamp = call.await(store.stamp());
            Latest latest = latest(key, call);
            if (latest.hit() != null) {
                return latest.hit();
            } else if (call.transaction() != null) {
                call.await(overwrites.ofGivenValue(call).put(target, entry, Collected.NOTHING));
                break;
            }
            Fill fill = new Fill(key, entry, stamp, Set.of(), latest.found().token(), Store.NO_LOCK);
            Fill.Result result = call.await(cache.writer().store(fill, call));
            if (result.isStored()) {
                // Values may have been built from its absence, and near caches may hold one that Redis has lost.
                call.await(cache.writer().announce(key, call));
            }
            if (result.isStored() || result.outcome() == Fill.Outcome.UNAVAILABLE) {
                break;
            }
        }
        return null;
    }

    /** What is under a key, and the hit that it makes for this caller, if any. */
    public record Latest(@Nullable Hit hit, Found found) {}
}
