package io.tagcache.internal.store;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** This node's copy of the recent log of evictions. One thread at a time feeds it, in the log's order. */
public interface LogFollower {

    /** Forgets all records and drops all near entries, because the records up to this position were missed. */
    void restart(Stamp position);

    /** Applies the next record. */
    void apply(long seq, Collection<String> tags);

    /** Moves {@link #position()}: every eviction up to there has finished, and has been applied. */
    void settle(long seq);

    Stamp position();

    /** Returns whether the applied records reach back to the stamp, and show none of the tags after it. */
    boolean notEvictedSince(List<String> tags, Stamp stamp);

    /** Returns one of the tags that an applied record after the stamp has, or null if the latest records show none. */
    @Nullable
    String evictedSince(List<String> tags, Stamp stamp);

    /**
     * Moves a stamp up to {@link #position()}, or returns {@link Stamp#NONE} if a record that is not exempt may have evicted
     * the key or a tag since.
     */
    Stamp advance(String keyId, List<String> tags, Stamp stamp, Set<Long> exempt);

    /** Sets the time, on the monotonic clock, until which no eviction returns before it has been applied here. */
    void leaseUntil(long time);

    boolean isLeased(long now);
}
