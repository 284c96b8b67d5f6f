package io.tagcache.internal.core.loading;

import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One read of a key from the store. Past a few callers, the others of that key wait for it instead of reading too, so
 * that a crowd does not fetch a copy each of a large value.
 */
final class SharedRead {

    private static final int MOST_SEPARATE_READS = 4;

    final long sentAt = System.nanoTime();

    /** The near cache's position before the store was asked. */
    final Stamp asOf;

    final EntryKey key;
    private final List<String> knownTags;
    private @Nullable CompletableFuture<Found> answer;

    /** How many other callers have found this read under way. A lost update lets one more of them read by itself. */
    private int others;

    SharedRead(EntryKey key, Stamp asOf, List<String> knownTags) {
        this.key = key;
        this.asOf = asOf;
        this.knownTags = knownTags;
    }

    /** Counts another caller of the key, and returns whether that one is to wait for this read. */
    boolean join() {
        return ++others >= MOST_SEPARATE_READS;
    }

    boolean isAlone() {
        return others == 0;
    }

    /** Sends the read, unless another of its callers has. It is in the table by now, so a crowd finds it meanwhile. */
    synchronized CompletableFuture<Found> send(Store store) {
        if (answer == null) {
            answer = store.read(key, knownTags);
        }
        return answer;
    }

    /** Returns what the store found, to a caller that has seen the future of {@link #send} complete. */
    Found found() {
        return Objects.requireNonNull(answer).join();
    }

    boolean isShared() {
        return others >= MOST_SEPARATE_READS;
    }
}
