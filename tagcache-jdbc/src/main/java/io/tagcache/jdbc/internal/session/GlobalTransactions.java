package io.tagcache.jdbc.internal.session;

import org.jspecify.annotations.Nullable;

/** A manager of transactions that end after their connections are closed, and not by a call on any of them. */
public interface GlobalTransactions {

    /** Returns a key that is equal for all callers in the calling thread's transaction, or null if it has none. */
    @Nullable
    Object current();

    /** Has the listener told of the end of the calling thread's transaction, and returns false if it is too late. */
    boolean listen(Listener listener);

    /** Is told of the end of one transaction, perhaps on another thread. */
    interface Listener {

        void beforeCommit();

        void ended(boolean surelyRolledBack, boolean surelyCommitted);
    }
}
