package io.tagcache.internal.core.loading;

import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The reads and the loads that are under way on this node, so that the callers of one key can share them. */
final class Lookups {

    /** The size of the table of reads. A key has one place in it, so finding a read takes no lock. */
    private static final int PLACES = 1024;

    private final Store store;
    private final NearCache near;
    private final long lockWait;
    private final ConcurrentMap<EntryKey, InFlightLoad> loads = new ConcurrentHashMap<>();
    private final AtomicReferenceArray<@Nullable StoreRead> reads = new AtomicReferenceArray<>(PLACES);

    Lookups(Store store, NearCache near, Duration lockWait) {
        this.store = store;
        this.near = near;
        this.lockWait = lockWait.toNanos();
    }

    /** Makes a read, or returns one that is under way. That may have been sent before the caller arrived. */
    StoreRead read(EntryKey key, List<String> knownTags) {
        StoreRead own = new StoreRead(key, near.position(), Store.NO_LOCK, () -> store.read(key, knownTags));
        int place = placeOf(key);
        while (true) {
            StoreRead first = reads.getAcquire(place);
            if (first != null && first.key.equals(key) && first.join()) {
                return first;
            } else if ((first != null && !first.isAlone()) || reads.compareAndSet(place, first, own)) {
                return own;
            }
        }
    }

    /** Takes a read out of the table, once its value has been decoded and offered to the near cache. */
    @SuppressWarnings("ReferenceEquality")
    void forget(StoreRead read) {
        if (reads.getAcquire(placeOf(read.key)) == read) {
            reads.setRelease(placeOf(read.key), null);
        }
    }

    private static int placeOf(EntryKey key) {
        return key.hashCode() & (PLACES - 1);
    }

    /** Makes a claim. An entry with the rejected token counts as missing. */
    StoreRead claim(EntryKey key, long rejected) {
        long lock = Header.newToken();
        return new StoreRead(key, near.position(), lock, () -> store.claim(key, rejected, lock));
    }

    /** Gives up a request whose answer nobody takes. A claim's lock is released once the answer shows that it was taken. */
    void abandon(StoreRead read) {
        forget(read);
        read.send().thenAccept(found -> {
            if (found.state() == Found.State.MISSING) {
                store.unlock(read.key, read.lock);
            }
        });
    }

    /** Makes an in-flight load, which counts once it has {@linkplain InFlightLoad#begin begun}. */
    InFlightLoad newLoad(EntryKey key, boolean refresh) {
        return new InFlightLoad(loads, key, refresh, lockWait);
    }
}
