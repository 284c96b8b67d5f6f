package io.tagcache.jdbc.internal.session;

import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.database.Metadata;
import io.tagcache.jdbc.internal.rules.Control;
import io.tagcache.jdbc.internal.rules.Parameters;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.rules.Read;
import io.tagcache.jdbc.internal.rules.Setting;
import io.tagcache.jdbc.internal.rules.Watches;
import io.tagcache.jdbc.internal.rules.Write;
import io.tagcache.jdbc.internal.session.DatabaseTransaction.Locks;
import io.tagcache.jdbc.internal.session.Session.Call;
import io.tagcache.jdbc.internal.writes.Changes;
import io.tagcache.jdbc.internal.writes.PendingWrites;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of a statement or a batch that writes. It works out what changed, and gives that to whoever evicts it. */
final class WriteRun {

    private final Session session;
    private final Statement statement;
    private final Changes changes = new Changes();

    /** The latest plan, and its rows unless nobody watches its tables. */
    private @Nullable Plan plan;

    private @Nullable Write write;

    /** Whether other statements run before those of the plan, which an image or a count cannot be matched to. */
    private boolean mixed;

    private Control control = Control.NONE;
    private boolean locks;
    private boolean grown;
    private @Nullable PendingWrites stillWriting;

    WriteRun(Session session, Statement statement) {
        this.session = session;
        this.statement = statement;
    }

    @SuppressWarnings("ReferenceEquality")
    void add(Plan added, Metadata metadata, Parameters parameters) {
        if (added != plan) {
            mixed |= plan != null;
            collect(null);
            plan = added;
            write = added.writes() && !added.writesAnything() && isWatched(added) ? added.write() : null;
            grown |= changes.reach(added, metadata, write != null);
            locks |= added.locks();
            if (added.control() != Control.NONE && control != Control.MAY_BEGIN) {
                boolean begins = added.control() == Control.BEGINS || added.control() == Control.MAY_BEGIN;
                control = begins ? Control.MAY_BEGIN : Control.MAY_COMMIT;
            }
        }
        if (write != null) {
            write.add(parameters);
        }
    }

    void add(Changes unplanned) {
        changes.add(unplanned);
        locks = true;
    }

    private boolean isWatched(Plan added) {
        Watches watches = session.sessions.invalidator.watches();
        return !watches.isEmpty() && added.tablesWritten().stream().anyMatch(watches::watchesTable);
    }

    /** See {@link Write#generatedKeys}. */
    @Nullable
    Read generatedKeys(boolean returned) {
        return write == null ? null : write.generatedKeys(returned);
    }

    Control control() {
        return control;
    }

    /** Returns whether it has reached another table since this was last asked. */
    boolean hasGrown() {
        boolean was = grown;
        grown = false;
        return was;
    }

    /** Tells the thread's loads and the open transactions which tables are about to be written. */
    void announce() {
        if (!changes.isEmpty()) {
            session.sessions.readers.wrote(changes.tables(), changes.isUnderstood());
        }
        for (DatabaseTransaction transaction : session.commits.open()) {
            transaction.writes.expect(changes);
            transaction.hold(locks ? Locks.OF_WRITES : Locks.NONE);
        }
        session.updateListing();
    }

    @Nullable
    Object run(Control ofStatement, Call call) throws Throwable {
        announce();
        List<DatabaseTransaction> open = session.commits.open();
        boolean deferred = !open.isEmpty() && session.commits.defersWrites();
        if (!open.isEmpty() && (ofStatement != Control.NONE || (deferred && changes.isTransactional()))) {
            return session.commits.run(ofStatement, () -> write(call, open, deferred, null));
        }
        PendingWrites own = new PendingWrites(session.sessions.invalidator);
        own.expect(changes);
        return Commits.underIntent(
                List.of(own),
                () -> session.commits.run(ofStatement, () -> write(call, open, deferred, own)),
                (writes, mayLandLater) -> {
                    if (stillWriting == null) {
                        writes.evict(mayLandLater);
                    } else {
                        writes.evictAndKeep(mayLandLater);
                    }
                });
    }

    /** Takes the writes that are evicted as soon as the call returns, if it may commit by itself. */
    private @Nullable Object write(
            Call call, List<DatabaseTransaction> open, boolean deferred, @Nullable PendingWrites own) throws Throwable {
        long[] counts = null;
        try {
            if (deferred || open.isEmpty()) {
                readImages(deferred, own);
            }
            Object result = call.proceed();
            counts = write == null || mixed ? null : counts(result);
            if (own != null && isStreamed(result)) {
                stillWriting = own;
                session.unfinished.add(own);
            }
            return result;
        } finally {
            collect(counts);
            mixed = true;
            open.forEach(transaction -> transaction.writes.add(changes));
            if (own != null) {
                own.add(changes);
            }
        }
    }

    /**
     * In a transaction the rows are locked as the statement would lock them. Outside one no lock would last, so the
     * eviction looks in the log for another write to those rows.
     */
    private void readImages(boolean lock, @Nullable PendingWrites own) throws SQLException {
        Write rows = write;
        if (rows == null || mixed || session.settings.get(Setting.ROLE) != null) {
            return;
        }
        Watches watches = session.sessions.invalidator.watches();
        if (rows.wantsImages(watches, lock)
                && !session.keepsFoundRows()
                && (lock || session.isolation() != Connection.TRANSACTION_READ_UNCOMMITTED)) {
            Stamp before = session.sessions.link.position();
            rows.readImages(session.connection, watches, lock, statement.getQueryTimeout());
            if (!lock && own != null) {
                own.trustUnlessEvicted(rows.imagedRowTags(), before);
            }
        }
    }

    private void collect(long @Nullable [] counts) {
        if (plan != null && write != null) {
            changes.add(plan, write.changes(counts));
        }
    }

    private long @Nullable [] counts(@Nullable Object result) throws SQLException {
        if (result instanceof Number count) {
            return new long[] {count.longValue()};
        } else if (result instanceof int[] each) {
            return Arrays.stream(each).asLongStream().toArray();
        } else if (result instanceof long[] each) {
            return each;
        }
        return Boolean.FALSE.equals(result) ? new long[] {statement.getUpdateCount()} : null;
    }

    /** Returns whether the driver may have given the first result while the database works on. */
    private boolean isStreamed(@Nullable Object result) throws SQLException {
        return (result instanceof ResultSet || result instanceof Boolean)
                && !changes.changesSchema()
                && (statement instanceof CallableStatement
                        || (!Boolean.FALSE.equals(result)
                                && (control != Control.NONE || statement.getFetchSize() != 0)));
    }

    /** Returns the writes of a run that has returned, if they must be evicted again when its results have been read. */
    @Nullable
    PendingWrites stillWriting() {
        return stillWriting;
    }
}
