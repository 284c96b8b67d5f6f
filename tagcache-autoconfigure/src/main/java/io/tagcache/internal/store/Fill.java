package io.tagcache.internal.store;

import java.util.Set;

/**
 * A request to store an entry, unless its key or one of its tags was evicted after the stamp.
 *
 * @param key the key
 * @param entry the entry
 * @param stamp a position from before the value's load began
 * @param exempt records that the writer logged itself, which do not fence it
 * @param replaces the token of the only entry that may be replaced, or {@link #ANY}
 * @param lock the load lock to release, or {@link Store#NO_LOCK}
 */
public record Fill(EntryKey key, Entry entry, Stamp stamp, Set<Long> exempt, long replaces, long lock) {

    public static final long ANY = -1;

    /**
     * What became of a fill.
     *
     * @param outcome whether it was stored
     * @param asOf the position up to which the fence found no eviction, if it passed
     */
    public record Result(Outcome outcome, Stamp asOf) {

        public static final Result FENCED = new Result(Outcome.FENCED, Stamp.NONE);
        public static final Result UNAVAILABLE = new Result(Outcome.UNAVAILABLE, Stamp.NONE);

        public boolean isStored() {
            return outcome == Outcome.STORED || outcome == Outcome.REPLACED;
        }
    }

    public enum Outcome {
        STORED,
        /** Stored over another entry, or over one that a load is about to store. */
        REPLACED,
        /** The fence passed, but the key holds an entry that may not be replaced. */
        OCCUPIED,
        FENCED,
        /** The store did not answer, or refused. The entry may have been stored. */
        UNAVAILABLE
    }
}
