package io.tagcache.internal.core;

import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Stamp;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One read of a key from the store. Past a few callers, the others of that key wait for it instead of reading too, so
 * that a crowd does not fetch a copy each of a large value.
 */
final class SharedRead {

    /** The size of a cache's table of reads. A key has one place in it, so finding a read takes no lock. */
    static final int PLACES = 256;

    private static final int MOST_SEPARATE_READS = 4;

    final long sentAt = System.nanoTime();

    /** The near cache's position before the store was asked. */
    final Stamp asOf;

    private final CacheKey key;
    private final int place;
    private final List<String> knownTags;
    private @Nullable CompletableFuture<Found> answer;

    /** How many other callers have found this read under way. A lost update lets one more of them read by itself. */
    private int others;

    private SharedRead(CacheKey key, int place, List<String> knownTags) {
        this.key = key;
        this.place = place;
        this.asOf = key.cache().engine.near.position();
        this.knownTags = knownTags;
    }

    /** Makes a read, or returns one that is under way. That may have been sent before the caller arrived. */
    static SharedRead of(CacheKey key, List<String> knownTags) {
        int place = key.key().hashCode() & (PLACES - 1);
        SharedRead first = key.cache().reads.getAcquire(place);
        if (first != null && first.key.equals(key) && ++first.others >= MOST_SEPARATE_READS) {
            return first;
        }
        SharedRead own = new SharedRead(key, place, knownTags);
        if (first == null || first.others == 0) {
            key.cache().reads.setRelease(place, own);
        }
        return own;
    }

    /** Sends the read, unless another of its callers has. It is in the table by now, so a crowd finds it meanwhile. */
    synchronized CompletableFuture<Found> send() {
        if (answer == null) {
            answer = key.cache().engine.store.read(key.key(), knownTags);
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

    /** Takes the read out of the table, once its value has been decoded and offered to the near cache. */
    @SuppressWarnings("ReferenceEquality")
    void forget() {
        if (key.cache().reads.getAcquire(place) == this) {
            key.cache().reads.setRelease(place, null);
        }
    }
}
