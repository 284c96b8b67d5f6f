package io.tagcache.internal.core.loading;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Collected;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.loading.InFlightLoad.NoValue;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.transaction.StagedEntry;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One caller's right to load a key: its stamp, and its load lock and its place in the in-flight load if it has them.
 * Others may be waiting, so it must end in {@link #fillLater}, {@link #fill} or {@link #release}. The first of these counts.
 */
public final class LoadPermit {

    final KeyInCache key;

    /** How old the data may be that the load reads. */
    final Stamp stamp;

    /** Whether the caller is inside a load of the same key, whose value is the one that other callers expect. */
    final boolean reentrant;

    private final Store store;
    private final CallContext call;
    private final Stamp grantedAt;
    private final long replaces;
    private final long lock;
    private final @Nullable InFlightLoad joined;
    private int mark;
    private final long beganAt = System.nanoTime();
    private boolean ended;

    /** Takes the log's position now, and the token of the unusable entry under the key, if there is one. */
    LoadPermit(
            Store store,
            KeyInCache key,
            CallContext call,
            Stamp now,
            long replaces,
            long lock,
            @Nullable InFlightLoad joined,
            boolean reentrant) {
        this.store = store;
        this.key = key;
        this.call = call;
        this.grantedAt = now;
        this.stamp = call.oldest(now);
        this.replaces = replaces;
        this.lock = lock;
        this.joined = joined;
        this.reentrant = reentrant;
        this.mark = call.mark();
        if (joined != null) {
            joined.loadBegins();
        }
    }

    /** Returns a permit for a load that takes no turn. It holds no lock, and needs no release. */
    public static LoadPermit withoutLock(Store store, KeyInCache key, CallContext call, Stamp now) {
        return new LoadPermit(store, key, call, now, Fill.ANY, Store.NO_LOCK, null, false);
    }

    /** Caches the result of a load that has collected this. */
    public CompletableFuture<?> fill(Entry entry, Collected collected) {
        return fill(entry, collected.stamp(stamp));
    }

    /** Does what {@link #fill} does if the caller need not wait for it, and returns whether that is so. */
    boolean fillLater(Entry entry, Stamp asOf) {
        long checkedAt = System.nanoTime();
        if (call.transaction() != null
                || lock == Store.NO_LOCK
                || !key.cache().writer().storeLater(new Fill(key.key(), entry, asOf, Set.of(), replaces, lock))) {
            return false;
        }
        ended = true;
        leave(new InFlightLoad.Value(entry, asOf, checkedAt, true));
        return true;
    }

    /** Caches the entry, unless one of its tags has been evicted since the stamp; in a transaction, at its commit. */
    CompletableFuture<?> fill(Entry entry, Stamp asOf) {
        if (call.transaction() != null) {
            Fill later = new Fill(key.key(), entry, asOf, Set.of(), replaces, Store.NO_LOCK);
            if (call.transaction().stage(new StagedEntry(key.cache().name(), later, grantedAt), mark)) {
                release(NoValue.GAVE_UP);
                return completedFuture(true);
            }
        }
        long sentAt = System.nanoTime();
        CompletableFuture<Fill.Result> sent =
                key.cache().writer().store(new Fill(key.key(), entry, asOf, Set.of(), replaces, lock), call);
        ended = true;
        return sent.whenComplete((result, error) -> {
            if (error != null) {
                leave(NoValue.UNCACHEABLE);
            } else if (result.asOf().isKnown()) {
                leave(new InFlightLoad.Value(entry, asOf, sentAt, true));
            } else {
                // A caller that holds older data may have loaded what was evicted before it began.
                leave(call.snapshot() == null ? new InFlightLoad.Value(entry, asOf, beganAt, false) : NoValue.PRIVATE);
            }
        });
    }

    /** Ends this permit, and returns one for the same load under another key, which has no lock and no waiters. */
    LoadPermit moveTo(KeyInCache other) {
        release(NoValue.UNCACHEABLE);
        LoadPermit moved =
                new LoadPermit(store, other, call, grantedAt, Header.NO_TOKEN, Store.NO_LOCK, null, reentrant);
        moved.mark = mark;
        return moved;
    }

    void resultPending() {
        if (joined != null) {
            joined.resultPending();
        }
    }

    /** Ends the permit with nothing stored. */
    void release(InFlightLoad.Ending how) {
        if (!ended) {
            ended = true;
            store.unlock(key.key(), lock);
            leave(how);
        }
    }

    private void leave(InFlightLoad.Ending how) {
        if (joined != null) {
            joined.leave(how);
        }
    }
}
