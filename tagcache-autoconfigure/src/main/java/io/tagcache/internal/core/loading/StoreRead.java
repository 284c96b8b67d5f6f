package io.tagcache.internal.core.loading;

import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Stamp;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One request for an entry. A <em>claim</em> also takes the load lock if the entry is missing. Past a few callers, the others
 * of a key wait for a plain read instead of reading too, so that a crowd does not fetch a copy each of a large value.
 */
final class StoreRead {

    private static final int MOST_SEPARATE_READS = 4;

    final EntryKey key;
    final long sentAt = System.nanoTime();

    /** The near cache's position before the store was asked. */
    final Stamp asOf;

    /** The token of the lock that a claim asks for, or else {@link Store#NO_LOCK}. */
    final long lock;

    private final Supplier<CompletableFuture<Found>> request;
    private @Nullable CompletableFuture<Found> answer;

    /** How many other callers have found this read under way. A lost update lets one more of them read by itself. */
    private int others;

    StoreRead(EntryKey key, Stamp asOf, long lock, Supplier<CompletableFuture<Found>> request) {
        this.key = key;
        this.asOf = asOf;
        this.lock = lock;
        this.request = request;
    }

    /** Counts another caller of the key, and returns whether that one is to wait for this read. */
    boolean join() {
        return ++others >= MOST_SEPARATE_READS;
    }

    boolean isAlone() {
        return others == 0;
    }

    boolean isShared() {
        return others >= MOST_SEPARATE_READS;
    }

    /** Sends the request, unless another of its callers has, and gives its answer. */
    synchronized CompletableFuture<Found> send() {
        if (answer == null) {
            answer = request.get();
        }
        return answer;
    }
}
