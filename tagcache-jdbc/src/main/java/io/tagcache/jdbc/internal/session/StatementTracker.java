package io.tagcache.jdbc.internal.session;

import io.tagcache.jdbc.internal.database.Metadata;
import io.tagcache.jdbc.internal.reads.Query;
import io.tagcache.jdbc.internal.rules.Control;
import io.tagcache.jdbc.internal.rules.Parameters;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.rules.Read;
import io.tagcache.jdbc.internal.rules.Setting;
import io.tagcache.jdbc.internal.session.DatabaseTransaction.Locks;
import io.tagcache.jdbc.internal.session.Session.Call;
import io.tagcache.jdbc.internal.writes.Changes;
import io.tagcache.jdbc.internal.writes.PendingWrites;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows the runs of one JDBC statement: what they read, what they set, and what they write. */
public final class StatementTracker {

    private final Session session;
    private final Statement statement;

    private @Nullable Plan lastPlan;
    private @Nullable Read read;
    private @Nullable WriteRun batch;

    /** The last run, if it wrote in a transaction and was no batch. */
    private @Nullable WriteRun lastWrite;

    /** The writes of the last run, while the database may still be making them. */
    private @Nullable PendingWrites streaming;

    /** Takes the driver's statement, not its proxy. */
    public StatementTracker(Session session, Statement statement) {
        this.session = session;
        this.statement = statement;
    }

    public @Nullable Object execute(String sql, Parameters parameters, Call call) throws Throwable {
        Metadata metadata = metadata();
        Plan plan = plan(sql, metadata);
        lastPlan = plan;
        if (plan.reads() && !plan.writes()) {
            session.lastQuery = plan;
        }
        List<Setting> settings = plan.hasSettings() ? plan.settings(parameters) : List.of();
        boolean reads = plan.reads() || plan.doubt() != null || (plan.locks() && !plan.writes());
        // This may wait for the other nodes, which must come before a transaction takes its snapshot.
        Query query = reads ? session.sessions.readers.prepare(plan, metadata) : null;
        DatabaseTransaction transaction = session.commits.enter(plan.control());
        settings.forEach(setting -> session.apply(setting, transaction != null));
        read = query == null ? null : query.run(parameters, new ReadContext(session, transaction));
        if (query != null && session.sessions.journals.arePresent()) {
            session.sessions.journals.queried(
                    session.database(), plan, sql, session.settings.all().values());
        }
        WriteRun write = plan.writes() ? new WriteRun(session, statement) : null;
        lastWrite = transaction == null ? null : write;
        if (write != null) {
            write.add(plan, metadata, parameters);
        } else if (plan.locks()) {
            lock(transaction);
        }
        try {
            return run(write, plan.control(), call);
        } catch (SQLException e) {
            settings.forEach(setting -> session.settings.makeUnknown(setting.name()));
            throw e;
        } finally {
            if (plan.control() == Control.COMMITS || plan.control() == Control.ROLLS_BACK) {
                session.settings.transactionEnded(plan.control() == Control.COMMITS);
            } else if (session.settings.hasValues() && plan.shown().regionMatches(true, 0, "rollback", 0, 8)) {
                session.settings.mayBeUndone();
            } else if (transaction == null && !settings.isEmpty()) {
                session.settings.statementEnded();
            }
            if (!settings.isEmpty() || plan.locks() || plan.control() != Control.NONE) {
                session.updateListing();
            }
        }
    }

    private void lock(@Nullable DatabaseTransaction transaction) {
        if (transaction == null) {
            session.lockOutsideTransaction();
        } else {
            transaction.hold(Locks.EXPLICIT);
        }
    }

    /** The catalogue is read on another connection, which does not see the DDL of this one's transaction. */
    private Metadata metadata() {
        DatabaseTransaction transaction = session.commits.begun();
        return transaction != null && transaction.writes.changesSchema()
                ? session.database().withoutMetadata()
                : session.database().metadata();
    }

    private Plan plan(String sql, Metadata metadata) {
        Plan plan = metadata.plans().of(sql);
        if (plan.namesUnknown() && metadata.isKnown()) {
            session.database().missedName();
        }
        return plan;
    }

    private @Nullable Object run(@Nullable WriteRun write, Control control, Call call) throws Throwable {
        PendingWrites earlier = streaming;
        try {
            return write == null ? session.commits.run(control, call) : write.run(control, call);
        } catch (SQLException e) {
            session.settings.mayBeUndone();
            throw e;
        } finally {
            streaming = write == null ? null : write.stillWriting();
            finish(earlier);
        }
    }

    /** Returns the read of the last run if it takes tags from its rows. Only the first result is given it. */
    public @Nullable Read takeRead() {
        Read taken = read == null && lastWrite != null ? lastWrite.generatedKeys(true) : read;
        read = null;
        return taken != null && taken.wantsRows() ? taken : null;
    }

    /** Returns the read that wants the generated keys of the last run, if one does. */
    public @Nullable Read takeGeneratedKeys() {
        return lastWrite == null ? null : lastWrite.generatedKeys(false);
    }

    /** Adds a text to the batch, or the prepared statement with its parameters. */
    public void addToBatch(String sql, Parameters parameters) throws SQLException {
        Metadata metadata = metadata();
        Plan plan = plan(sql, metadata);
        if (batch == null) {
            batch = new WriteRun(session, statement);
        }
        batch.add(plan, metadata, parameters);
        if (plan.hasSettings()) {
            plan.settings(parameters).forEach(setting -> session.settings.makeUnknown(setting.name()));
        }
        // MyBatis runs a batch before its next query, which a hit would skip.
        if (batch.hasGrown() && session.commits.enter(Control.NONE) != null) {
            batch.announce();
        }
    }

    /** A batch that fails is kept, since JDBC leaves it to the driver whether it is. */
    public @Nullable Object executeBatch(Call call) throws Throwable {
        WriteRun running = batch;
        lastWrite = null;
        if (running == null) {
            return call.proceed();
        }
        session.commits.enter(running.control());
        Object counts = run(running, running.control(), call);
        batch = null;
        return counts;
    }

    public void clearBatch() {
        batch = null;
    }

    /** Runs an update, insert or delete through the result of the last query. */
    public @Nullable Object changeRow(Call call) throws Throwable {
        String table = lastPlan == null
                        || lastPlan.readsAnything()
                        || lastPlan.tablesRead().size() != 1
                ? null
                : lastPlan.tablesRead().iterator().next();
        WriteRun write = new WriteRun(session, statement);
        Metadata metadata = metadata();
        write.add(
                table == null
                        ? Changes.ofAnything("an updatable result", "its query has no single table")
                        : Changes.ofAnyRow(table, metadata));
        session.commits.enter(Control.NONE);
        return write.run(Control.NONE, call);
    }

    /** Runs a write through a {@code Blob} or {@code Clob}, to which rows of any table may refer. */
    public @Nullable Object changeLargeObject(Call call) throws Throwable {
        WriteRun write = new WriteRun(session, statement);
        write.add(Changes.ofAnything("a Blob or Clob", "any row may refer to a large object"));
        session.commits.enter(Control.NONE);
        return write.run(Control.NONE, call);
    }

    public boolean isInTransaction() {
        return session.commits.begun() != null;
    }

    public boolean isStillWriting() {
        return streaming != null;
    }

    public void resultEnded() {
        if (streaming != null) {
            streaming.evictAndKeep(false);
        }
    }

    public @Nullable Object nextResult(Call call) throws Throwable {
        read = null;
        try {
            return call.proceed();
        } finally {
            resultEnded();
        }
    }

    public @Nullable Object close(Call call) throws Throwable {
        try {
            return call.proceed();
        } finally {
            PendingWrites ended = streaming;
            streaming = null;
            finish(ended);
        }
    }

    private void finish(@Nullable PendingWrites streamed) {
        if (streamed != null && session.unfinished.remove(streamed)) {
            streamed.evict(false);
        }
    }
}
