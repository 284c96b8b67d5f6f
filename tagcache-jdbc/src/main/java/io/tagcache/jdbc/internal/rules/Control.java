package io.tagcache.jdbc.internal.rules;

/** What a statement does to its connection's transaction, behind the back of JDBC. */
public enum Control {
    NONE,
    BEGINS,
    COMMITS,
    ROLLS_BACK,
    /** As DDL does on most databases, and as a procedure can. */
    MAY_COMMIT,
    /** It may commit, and after it the connection's auto-commit mode no longer says whether a transaction is open. */
    MAY_BEGIN;

    /** Returns what this and another do in one text. */
    Control and(Control other) {
        if (this == NONE && other == NONE) {
            return NONE;
        }
        return this == BEGINS || this == MAY_BEGIN || other == BEGINS || other == MAY_BEGIN ? MAY_BEGIN : MAY_COMMIT;
    }
}
