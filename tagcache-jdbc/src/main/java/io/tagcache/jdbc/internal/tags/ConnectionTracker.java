package io.tagcache.jdbc.internal.tags;

import io.tagcache.internal.core.DerivedTags;
import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.schema.Schema;
import io.tagcache.jdbc.internal.sql.ParsedSql.Control;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows one connection: it gives the tags of its reads to the loads on the thread, and evicts those of its writes once
 * they may be committed. Like the connection, it is for one thread at a time.
 */
public final class ConnectionTracker {

    private static final @Nullable Object[] NO_PARAMETERS = {};

    private final SqlTagSource source;
    private final Connection connection;
    private @Nullable String url;
    private @Nullable OpenTransaction transaction;
    private @Nullable PendingWrites pending;

    /** Whether SQL text may have begun a transaction, so that any statement may or may not be committed. */
    private boolean modeUnknown;
    /** Whether the application has been given the driver's own object, and can use the connection unseen. */
    private boolean unwrapped;

    private boolean readsUncommitted;

    /** Takes the connection that is followed, not its proxy. */
    public ConnectionTracker(SqlTagSource source, Connection connection) {
        this.source = source;
        this.connection = connection;
    }

    /**
     * Runs a statement.
     *
     * @param parameters its parameters, by their JDBC index
     * @param lookups is given the statement's reads by key, which are to be told of the result's rows
     */
    public @Nullable Object execute(SqlText text, @Nullable Object[] parameters, List<Lookup> lookups, Call call)
            throws Throwable {
        Plan plan = plan(text);
        if (plan.control == Control.ENDS) {
            modeUnknown = false;
            return commit(call);
        } else if (plan.writes()) {
            wrote(pending().changes.add(plan, parameters));
        } else if (plan.reads()) {
            read(text, plan, parameters, lookups);
        }
        return run(plan.writes(), plan.control, call);
    }

    public void addTo(Batch batch, SqlText text, @Nullable Object[] parameters) throws SQLException {
        Plan plan = plan(text);
        batch.include(plan.control);
        if (plan.writes()) {
            batch.changes.add(plan, parameters);
            if (transaction != null) {
                // MyBatis runs a batch before its next query, which a hit would skip.
                wrote(pending().changes.add(plan, parameters));
            }
        }
    }

    public @Nullable Object execute(Batch batch, Call call) throws Throwable {
        schema();
        boolean writes = !batch.changes.isEmpty();
        if (writes) {
            wrote(pending().changes.add(batch.changes));
        }
        return run(writes, batch.control, call);
    }

    /** Runs an update, insert or delete through the result set of a query. */
    public @Nullable Object changeRow(SqlText query, Call call) throws Throwable {
        return execute(new SqlText(query.parsed.asWrite(), query.shown), NO_PARAMETERS, List.of(), call);
    }

    private Plan plan(SqlText text) throws SQLException {
        source.link.require();
        Schema schema = schema();
        Plan plan = text.plan;
        if (schema.isOutdated() || (pending != null && pending.changes.changesSchema())) {
            // What this transaction would read of the metadata is not what others see.
            plan = Plan.withoutMetadata(text.parsed, schema, "the schema changed during its transaction");
        } else if (plan == null || !plan.schema.equals(schema)) {
            plan = Plan.of(text.parsed, schema, connection, source.ignored);
            text.plan = plan.reusable ? plan : null;
        }
        if (plan.writesAnything) {
            source.report.ranCoarsely(text.shown.obtain(), true, Objects.requireNonNull(plan.problem));
        }
        return plan;
    }

    /** Returns the metadata for the next statement, and notes it if that begins a transaction. */
    private Schema schema() throws SQLException {
        boolean manual = modeUnknown || !connection.getAutoCommit();
        if (manual && transaction != null) {
            return transaction.schema();
        } else if (url == null) {
            url = String.valueOf(connection.getMetaData().getURL());
        }
        Schema schema = source.schemaOf(url);
        DerivedTags cache = source.link.get();
        transaction = manual
                ? new OpenTransaction(schema, cache == null ? Stamp.NONE : cache.position(), System.nanoTime())
                : null;
        return schema;
    }

    private void read(SqlText text, Plan plan, @Nullable Object[] parameters, List<Lookup> lookups) {
        List<ReadSet> loads = source.loads();
        List<ReadSet> holders = source.holders();
        if (loads.isEmpty() && holders.isEmpty()) {
            return;
        }
        for (KeyedRows rows : plan.readByKey) {
            lookups.add(new Lookup(rows.table, rows.tags(parameters), plan.sql.rowCount()));
        }
        holders.forEach(holder -> holder.add(plan, lookups));
        for (ReadSet load : loads) {
            load.add(plan, lookups);
            if (readsUncommitted || (pending != null && pending.changes.affect(plan))) {
                load.spoil();
            } else if (transaction != null && transaction.begunAt() - load.begunAt <= 0) {
                load.asOf(transaction.start());
            }
        }
        if (plan.readsAnything && !loads.isEmpty()) {
            source.report.ranCoarsely(text.shown.obtain(), false, Objects.requireNonNull(plan.problem));
        }
    }

    private PendingWrites pending() {
        if (pending == null) {
            pending = new PendingWrites(source);
        }
        return pending;
    }

    /** A load that writes, and a persistence context, may now hold what no query has read, such as an inserted row. */
    private void wrote(List<String> tags) {
        source.loads().forEach(ReadSet::spoil);
        if (pending().intend()) {
            source.holders().forEach(pending().changes::addTablesTo);
        }
        DerivedTags cache = source.link.get();
        if (cache != null && transaction != null) {
            cache.hideFromTransaction(tags, pending().changes::tableTags);
        }
    }

    private @Nullable Object run(boolean writes, Control control, Call call) throws Throwable {
        modeUnknown |= control == Control.MAY_BEGIN;
        if (modeUnknown && transaction == null) {
            schema();
        }
        boolean mayCommit = control != Control.NONE || (writes && (transaction == null || modeUnknown));
        PendingWrites written = pending;
        if (written == null || !mayCommit) {
            return call.proceed();
        } else if (transaction != null || unwrapped) {
            return underIntent(written, call, written::evictAndKeep);
        }
        pending = null;
        return underIntent(written, call, written::evict);
    }

    /** Runs a call that commits the open transaction, if there is one. */
    public @Nullable Object commit(Call call) throws Throwable {
        if (modeUnknown) {
            return run(false, Control.MAY_COMMIT, call);
        }
        PendingWrites written = endTransaction();
        if (written == null) {
            return call.proceed();
        }
        try {
            return underIntent(written, call, written::evictAtCommit);
        } catch (SQLException failed) {
            // Some databases leave the transaction open, and it may be committed at the next try.
            pending().changes.add(written.changes);
            throw failed;
        }
    }

    public @Nullable Object rollback(Call call) throws Throwable {
        Object result = call.proceed();
        PendingWrites undone = endTransaction();
        if (undone != null && unwrapped) {
            undone.evict(false);
        } else if (undone != null) {
            if (undone.changes.changesSchema()) {
                source.schemaChanged();
            }
            undone.discard();
        }
        return result;
    }

    /** Some drivers commit on close, and a JTA transaction commits after it. */
    public @Nullable Object close(Call call) throws Throwable {
        unwrapped = false;
        PendingWrites written = endTransaction();
        DerivedTags cache = source.link.get();
        if (written != null && cache != null) {
            cache.evictAfterTransaction(written.changes.tags(), written.changes::tableTags);
        }
        return written == null ? call.proceed() : underIntent(written, call, written::evict);
    }

    private @Nullable PendingWrites endTransaction() {
        PendingWrites written = pending;
        pending = null;
        transaction = null;
        if (unwrapped) {
            pending().changes.addEverything();
            pending().intend();
        }
        return written;
    }

    /** A call that fails may still have written, as the first statements of a batch have. */
    private static @Nullable Object underIntent(PendingWrites written, Call call, Eviction eviction) throws Throwable {
        written.awaitIntents();
        boolean mayLandLater = false;
        try {
            return call.proceed();
        } catch (SQLException e) {
            mayLandLater = e instanceof SQLTimeoutException
                    || e instanceof SQLRecoverableException
                    || String.valueOf(e.getSQLState()).startsWith("08");
            throw e;
        } finally {
            eviction.run(mayLandLater);
        }
    }

    /** Notes that the application has been given an object of the driver's, through which it may do anything. */
    public void unwrappedAs(Class<?> type) {
        source.link.require();
        source.report.ranCoarsely("unwrap(" + type.getName() + ")", true, "the driver's own objects are not followed");
        unwrapped = true;
        pending().changes.addEverything();
        wrote(List.of(SqlTags.ALL));
        pending().awaitIntents();
    }

    /** Runs a change of the isolation level, on which H2 commits. */
    public @Nullable Object isolate(int level, Call call) throws Throwable {
        Object result = run(false, Control.MAY_COMMIT, call);
        readsUncommitted = level == Connection.TRANSACTION_READ_UNCOMMITTED;
        return result;
    }

    /** The application's call to the driver. */
    @FunctionalInterface
    public interface Call {
        @Nullable
        Object proceed() throws Throwable;
    }

    private interface Eviction {
        void run(boolean mayLandLater);
    }

    /**
     * A transaction as the database sees it, whoever manages it.
     *
     * @param schema the metadata when it began, since its snapshot may hide later DDL
     * @param start the log's position then, since it may read data that old
     */
    private record OpenTransaction(Schema schema, Stamp start, long begunAt) {}
}
