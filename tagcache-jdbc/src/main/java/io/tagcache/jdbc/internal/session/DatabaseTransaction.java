package io.tagcache.jdbc.internal.session;

import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.link.Markers;
import io.tagcache.jdbc.internal.writes.Invalidator;
import io.tagcache.jdbc.internal.writes.PendingWrites;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A transaction as the database sees it, whoever manages it: one connection's, or a global one that several join. */
final class DatabaseTransaction {

    private static final int MOST_DEFERRED = 100;

    /** The log's position before its first statement, since it may read data that old. */
    final Stamp start;

    final long begunAt;
    final PendingWrites writes;

    private volatile Locks locks = Locks.NONE;
    private @Nullable List<Runnable> unlessItWrites;

    DatabaseTransaction(Stamp start, Invalidator invalidator) {
        this(start, System.nanoTime(), new PendingWrites(invalidator));
    }

    private DatabaseTransaction(Stamp start, long begunAt, PendingWrites writes) {
        this.start = start;
        this.begunAt = begunAt;
        this.writes = writes;
    }

    /** Returns the same transaction for the connection's next borrower. */
    DatabaseTransaction copy() {
        return new DatabaseTransaction(start, begunAt, writes.copyOfTables());
    }

    boolean hidesAnything() {
        return locks != Locks.NONE || !writes.isEmpty();
    }

    /** Returns whether it must read the database in place of this entry. */
    boolean hides(Header header) {
        return locks == Locks.EXPLICIT
                || (locks == Locks.OF_WRITES && Markers.isDerived(header))
                || writes.mayOutdate(header);
    }

    void hold(Locks more) {
        locks = locks.and(more);
    }

    /** Runs an action when the transaction ends, unless it has written by then. */
    synchronized void unlessItWrites(Runnable action) {
        if (unlessItWrites == null) {
            unlessItWrites = new ArrayList<>();
        }
        if (unlessItWrites.size() < MOST_DEFERRED) {
            unlessItWrites.add(action);
        } else if (writes.isEmpty()) {
            action.run();
        }
    }

    synchronized void ending() {
        if (unlessItWrites != null && writes.isEmpty()) {
            unlessItWrites.forEach(Runnable::run);
        }
        unlessItWrites = null;
    }

    /**
     * What a transaction's locks protect. The last holder of a lock evicts only after it has let go, so the next holder
     * could be given a hit from before that commit.
     */
    enum Locks {
        NONE,
        /** An update or delete has locked rows, so what the database gives is read from the database. */
        OF_WRITES,
        /** The application has asked for a lock, which may be meant to guard any value. */
        EXPLICIT;

        Locks and(Locks other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }
}
