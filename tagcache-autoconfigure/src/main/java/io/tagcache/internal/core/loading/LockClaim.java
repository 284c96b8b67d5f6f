package io.tagcache.internal.core.loading;

import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import java.util.concurrent.CompletableFuture;

/**
 * A request for an entry or, if that is missing, for its load lock.
 *
 * @param asOf the near cache's position before it was sent
 * @param sentAt the time before it was sent
 * @param lock the token of the lock
 * @param stamp the stamp for a load that follows
 * @param answer what the store found
 */
record LockClaim(Stamp asOf, long sentAt, long lock, CompletableFuture<Stamp> stamp, CompletableFuture<Found> answer) {

    CompletableFuture<?> answered() {
        return stamp.isDone() ? answer : CompletableFuture.allOf(stamp, answer);
    }

    /** Releases the lock once the answer shows that it was taken, for a claim that no load will follow. */
    void releaseLock(Store store, EntryKey key) {
        answer.thenAccept(found -> {
            if (found.state() == Found.State.MISSING) {
                store.unlock(key, lock);
            }
        });
    }
}
