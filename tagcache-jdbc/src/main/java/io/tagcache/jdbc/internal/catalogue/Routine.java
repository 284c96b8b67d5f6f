package io.tagcache.jdbc.internal.catalogue;

import org.jspecify.annotations.Nullable;

/**
 * A function or a procedure.
 *
 * @param origin where its code is
 * @param promise what it is declared to do at most
 * @param body its code, if that is SQL and can be read
 * @param changesRowCount whether it is an aggregate or returns a set
 */
public record Routine(
        Origin origin, Promise promise, @Nullable String body, boolean changesRowCount) {

    /** Where a routine's code is. */
    public enum Origin {
        BUILT_IN,
        /** In a library of the server, as an extension's is. */
        NATIVE,
        USER
    }

    /** What a routine is declared to do at most. */
    public enum Promise {
        COMPUTES,
        READS,
        NONE
    }
}
