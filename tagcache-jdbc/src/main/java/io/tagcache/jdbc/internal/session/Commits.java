package io.tagcache.jdbc.internal.session;

import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.rules.Control;
import io.tagcache.jdbc.internal.session.Session.Call;
import io.tagcache.jdbc.internal.writes.PendingWrites;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows the transactions of one connection. There is one rule: writes are evicted after every call that may have
 * committed them, and are forgotten only once their transaction has surely ended.
 */
final class Commits {

    private final Sessions sessions;
    private final Connection connection;
    private final Supplier<Database> database;

    /** The connection's own transaction. */
    private volatile @Nullable DatabaseTransaction local;

    /** The global transaction of the last statement. The connection may be enlisted in it, or commit by itself. */
    private @Nullable DatabaseTransaction joined;

    private Mode mode = Mode.JDBC;

    Commits(Sessions sessions, Connection connection, Supplier<Database> database) {
        this.database = database;
        this.sessions = sessions;
        this.connection = connection;
    }

    /** Takes over the transaction that the last borrower left open. */
    void resume(DatabaseTransaction transaction, boolean begunByText) {
        local = transaction;
        mode = begunByText ? Mode.UNKNOWN : Mode.JDBC;
    }

    @Nullable
    DatabaseTransaction local() {
        return local;
    }

    boolean wasBegunByText() {
        return mode == Mode.TEXT;
    }

    /** Returns the transaction that the next statement is part of, which that may begin, or null if there is none. */
    @Nullable
    DatabaseTransaction enter(Control control) throws SQLException {
        Object key = sessions.callers.globalKey();
        DatabaseTransaction global = key == null ? null : sessions.callers.join(key);
        if (global != null && local == null) {
            joined = global;
            return global;
        } else if (key != null || control == Control.MAY_BEGIN) {
            mode = Mode.UNKNOWN;
        } else if (control == Control.BEGINS && mode == Mode.JDBC && connection.getAutoCommit()) {
            mode = Mode.TEXT;
        }
        if (local == null && (mode != Mode.JDBC || !connection.getAutoCommit())) {
            local = new DatabaseTransaction(sessions.link.position(), sessions.invalidator);
        }
        joined = global;
        return local;
    }

    /** Returns the transaction that has run a statement already and that the next one is part of, if there is one. */
    @Nullable
    DatabaseTransaction begun() {
        return local != null ? local : sessions.callers.current();
    }

    /** Returns the transactions whose end must evict a write that is made now. */
    List<DatabaseTransaction> open() {
        DatabaseTransaction own = local;
        return own == null
                ? joined == null ? List.of() : List.of(joined)
                : joined == null ? List.of(own) : List.of(own, joined);
    }

    /** Returns whether a write that is made now surely waits for a later commit. An XA connection may report auto-commit. */
    boolean defersWrites() throws SQLException {
        return mode == Mode.TEXT || (mode == Mode.JDBC && !connection.getAutoCommit());
    }

    /** Runs a statement, after {@link #enter}. */
    @Nullable
    Object run(Control control, Call call) throws Throwable {
        try {
            boolean keepsWrites = control == Control.NONE || control == Control.ROLLS_BACK;
            Object result = keepsWrites ? call.proceed() : mayCommit(call);
            if (control == Control.COMMITS || control == Control.ROLLS_BACK) {
                end();
            }
            return result;
        } catch (SQLException e) {
            // A deadlock can end a transaction, after which the statements commit by themselves.
            mode = mode == Mode.TEXT ? Mode.UNKNOWN : mode;
            throw e;
        }
    }

    /** Runs a call that may commit, and may leave the transaction open. */
    @Nullable
    Object mayCommit(Call call) throws Throwable {
        return underIntent(pending(), call, PendingWrites::evictAndKeep);
    }

    /** Runs JDBC's commit, which does not surely end a transaction that it did not begin. */
    @Nullable
    Object commit(Call call) throws Throwable {
        DatabaseTransaction ending = local;
        if (ending == null || mode != Mode.JDBC) {
            return mayCommit(call);
        }
        ending.ending();
        Consumer<Collection<String>> receipt = ending.writes.isEmpty() || !sessions.journals.arePresent()
                ? null
                : sessions.journals.receiptFor(database.get(), connection);
        Call committing = () -> {
            Object committed = call.proceed();
            ending.writes.reportEvictionTo(receipt);
            return committed;
        };
        // If it fails, some databases leave the transaction open, and it may be committed at the next try.
        Object result = underIntent(pending(), committing, PendingWrites::evictAtCommit);
        local = null;
        return result;
    }

    void rolledBack() {
        if (mode == Mode.JDBC) {
            end();
        } else {
            mode = Mode.UNKNOWN;
        }
    }

    private void end() {
        DatabaseTransaction ended = local;
        local = null;
        mode = Mode.JDBC;
        if (ended != null) {
            ended.ending();
            ended.writes.closeIntents();
        }
    }

    /** Runs the close, on which some drivers commit, while a transaction manager that is not known may commit after it. */
    @Nullable
    Object close(Call call) throws Throwable {
        DatabaseTransaction left = local;
        joined = null;
        if (left == null) {
            return call.proceed();
        }
        left.ending();
        left.writes.evictAfterSpringsTransaction();
        try {
            return underIntent(pending(), call, PendingWrites::evict);
        } finally {
            local = null;
        }
    }

    private List<PendingWrites> pending() {
        List<PendingWrites> all = new ArrayList<>(1);
        for (DatabaseTransaction transaction : open()) {
            all.add(transaction.writes);
        }
        return all;
    }

    /** A call that fails may still have written, as the first statements of a batch have. */
    static @Nullable Object underIntent(List<PendingWrites> writes, Call call, BiConsumer<PendingWrites, Boolean> evict)
            throws Throwable {
        writes.forEach(PendingWrites::awaitIntents);
        boolean mayLandLater = false;
        try {
            return call.proceed();
        } catch (SQLException e) {
            mayLandLater = e instanceof SQLTimeoutException
                    || e instanceof SQLRecoverableException
                    || String.valueOf(e.getSQLState()).startsWith("08");
            throw e;
        } finally {
            for (PendingWrites each : writes) {
                evict.accept(each, mayLandLater);
            }
        }
    }

    /** What says whether a transaction is open. */
    private enum Mode {
        /** The connection's auto-commit mode. */
        JDBC,
        /** A statement such as {@code BEGIN} has opened one. */
        TEXT,
        /** Nothing does, so each write may or may not be committed. */
        UNKNOWN
    }
}
