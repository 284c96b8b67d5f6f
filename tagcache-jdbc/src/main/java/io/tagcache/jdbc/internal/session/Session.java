package io.tagcache.jdbc.internal.session;

import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.store.Header;
import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.database.Defaults;
import io.tagcache.jdbc.internal.link.Markers;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.rules.Setting;
import io.tagcache.jdbc.internal.writes.Changes;
import io.tagcache.jdbc.internal.writes.PendingWrites;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows one connection from its borrowing to its close. Like the connection, it is for one thread at a time. */
public final class Session {

    private static final String LOGIN = "the connection's user";

    final Sessions sessions;
    final Connection connection;
    final Commits commits;
    final SessionSettings settings;

    /** Writes that may still be being made: by a procedure whose results are streamed, or through the driver's objects. */
    final List<PendingWrites> unfinished = new ArrayList<>(0);

    @Nullable
    Plan lastQuery;

    /** The names of the routes and settings that this borrower has chosen inside a cached method. */
    final Set<String> chosenByLoads = new HashSet<>(0);

    private final PoolKind pool;
    private final Supplier<Database> database;
    private Map<String, Object> routes = Map.of();
    private @Nullable List<Session> listedIn;
    private boolean stoodDown;

    // Another thread may have listed the session, and read these.
    private volatile boolean unwrapped;
    private volatile boolean serializable;

    /** Whether it took a lock outside a transaction, which it may hold until it is closed. */
    private volatile boolean locked;

    Session(
            Sessions sessions,
            Connection connection,
            PoolKind pool,
            Supplier<Database> database,
            @Nullable Leftovers left) {
        this.sessions = sessions;
        this.connection = connection;
        this.pool = pool;
        this.database = database;
        this.commits = new Commits(sessions, connection, this::database);
        this.settings = left == null ? new SessionSettings() : left.settings;
        if (left != null) {
            resume(left);
        }
        if (left != null || pool != PoolKind.UNKNOWN) {
            updateListing();
        }
    }

    /** The pool may have reset the isolation level and the auto-commit mode, and that ends a transaction. */
    private void resume(Leftovers left) {
        try {
            if (settings.hasOwnIsolation() && connection.getAutoCommit()) {
                settings.isolate(connection.getTransactionIsolation());
            }
            if (left.transaction != null && (left.begunByText || !connection.getAutoCommit())) {
                commits.resume(left.transaction, left.begunByText);
            }
        } catch (SQLException broken) {
            // The application finds that out itself.
        }
    }

    static String routeName(String dataSource) {
        return "the lookup key of the data source '" + dataSource + "'";
    }

    static String settingName(String setting) {
        return "the connection's " + setting;
    }

    Database database() {
        return database.get();
    }

    private Defaults defaults() {
        try {
            return database().defaults();
        } catch (RuntimeException noRoute) {
            return Defaults.UNKNOWN;
        }
    }

    int isolation() {
        return settings.isolation(defaults());
    }

    /** Notes that the connection was asked for with a user's own credentials, whose rights may decide what it sees. */
    public void loggedInAs(String user) {
        addRoutes(Map.of(LOGIN, user));
    }

    public void routed(String dataSource, Object key) {
        addRoutes(Map.of(routeName(dataSource), key));
    }

    private void addRoutes(Map<String, Object> more) {
        if (routes.isEmpty()) {
            routes = more;
        } else {
            routes = new HashMap<>(routes);
            routes.putAll(more);
        }
        more.keySet().forEach(this::noteChoice);
    }

    private void noteChoice(String name) {
        if (CurrentLoad.get() != null) {
            chosenByLoads.add(name);
        }
    }

    Map<String, Object> routes() {
        return routes;
    }

    /** Leaves the connection to a session that is nearer to the driver. */
    public void handOverTo(Session inner) {
        inner.addRoutes(routes);
        standDown();
    }

    public void standDown() {
        stoodDown = true;
        updateListing();
    }

    public boolean hasStoodDown() {
        return stoodDown;
    }

    boolean hides(Header header) {
        DatabaseTransaction own = commits.local();
        return locked || serializable || (unwrapped && Markers.isDerived(header)) || (own != null && own.hides(header));
    }

    /** Returns whether MySQL keeps a count for the application, which any other query would replace. */
    boolean keepsFoundRows() {
        return lastQuery != null && lastQuery.shown().toLowerCase(Locale.ROOT).contains("sql_calc_found_rows");
    }

    void lockOutsideTransaction() {
        locked = true;
    }

    /** Has the calling thread's hits consult this session for as long as they need to. */
    void updateListing() {
        DatabaseTransaction own = commits.local();
        serializable = !stoodDown && isSerializable(own);
        boolean matters = !stoodDown
                && (locked
                        || serializable
                        || unwrapped
                        || settings.hasValues()
                        || (own != null && own.hidesAnything()));
        if (matters) {
            listedIn = sessions.callers.list(this, listedIn);
        } else if (listedIn != null) {
            sessions.callers.unlist(this, listedIn);
            listedIn = null;
        }
    }

    private boolean isSerializable(@Nullable DatabaseTransaction own) {
        try {
            return isolation() == Connection.TRANSACTION_SERIALIZABLE
                    && (own != null || !connection.getAutoCommit() || sessions.callers.globalKey() != null);
        } catch (SQLException unusable) {
            return false;
        }
    }

    void apply(Setting setting, boolean inTransaction) {
        settings.apply(setting, inTransaction, defaults());
        if (settings.get(setting.name()) != null) {
            sessions.callers.scopeBy(setting.name());
            noteChoice(settingName(setting.name()));
        }
    }

    public @Nullable Object set(String name, @Nullable String value, Call call) throws Throwable {
        Object result = call.proceed();
        apply(new Setting(name, value, false), !connection.getAutoCommit());
        updateListing();
        return result;
    }

    /** Runs a change of the isolation level, on which H2 commits. */
    public @Nullable Object isolate(int level, Call call) throws Throwable {
        Object result = commits.mayCommit(call);
        settings.isolate(level);
        updateListing();
        return result;
    }

    public @Nullable Object setAutoCommit(boolean on, Call call) throws Throwable {
        if (on && !connection.getAutoCommit()) {
            return commit(call);
        }
        Object result = call.proceed();
        updateListing();
        return result;
    }

    public @Nullable Object commit(Call call) throws Throwable {
        boolean committed = false;
        try {
            Object result = Commits.underIntent(unfinished, () -> commits.commit(call), PendingWrites::evictAndKeep);
            committed = true;
            return result;
        } finally {
            settings.transactionEnded(committed);
            updateListing();
        }
    }

    public @Nullable Object rollback(Call call) throws Throwable {
        Object result = Commits.underIntent(unfinished, call, PendingWrites::evictAndKeep);
        commits.rolledBack();
        settings.transactionEnded(false);
        updateListing();
        return result;
    }

    public @Nullable Object rollbackToSavepoint(Call call) throws Throwable {
        settings.mayBeUndone();
        return call.proceed();
    }

    public @Nullable Object close(Call call) throws Throwable {
        // The next borrower may have the connection before the call returns.
        leaveOnConnection();
        try {
            return Commits.underIntent(unfinished, () -> commits.close(call), PendingWrites::evict);
        } finally {
            unfinished.clear();
            locked = false;
            unwrapped = false;
            if (listedIn != null) {
                sessions.callers.unlist(this, listedIn);
                listedIn = null;
            }
        }
    }

    /** What migrations leave behind while the application starts is the same for all its callers. */
    private void leaveOnConnection() {
        settings.borrowerLeft();
        DatabaseTransaction open = commits.local();
        boolean byText = commits.wasBegunByText();
        if (open != null && pool == PoolKind.ROLLS_BACK && !byText) {
            settings.transactionEnded(false);
            open = null;
        }
        if (settings.hasValues() && !sessions.databases().hasStarted()) {
            settings.forgetValues();
        }
        if (open != null
                || ((settings.hasValues() || settings.hasOwnIsolation()) && settings.outlastBorrower(defaults()))) {
            Connection physical = Sessions.physical(connection);
            if (physical != null) {
                sessions.leave(physical, new Leftovers(settings, open == null ? null : open.copy(), byText));
            }
        }
    }

    /** Notes that the application has an object of the driver's, through which it may write anything at any time. */
    public void unwrapped(Class<?> type) {
        sessions.readers.wrote(null, true);
        if (!unwrapped) {
            unwrapped = true;
            PendingWrites writes = new PendingWrites(sessions.invalidator);
            writes.add(
                    Changes.ofAnything("unwrap(" + type.getName() + ")", "the driver's own objects are not followed"));
            writes.awaitIntents();
            unfinished.add(writes);
            updateListing();
        }
    }

    boolean isUnwrapped() {
        return unwrapped;
    }

    /** The application's call to the driver. */
    @FunctionalInterface
    public interface Call {
        @Nullable
        Object proceed() throws Throwable;
    }

    /** What a borrower leaves on a pooled connection for the next one. */
    record Leftovers(SessionSettings settings, @Nullable DatabaseTransaction transaction, boolean begunByText) {}
}
