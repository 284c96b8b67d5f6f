package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.rules.Parameters;
import io.tagcache.jdbc.internal.rules.Read;
import io.tagcache.jdbc.internal.session.StatementTracker;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Keeps a statement's parameters, and runs it through a {@link StatementTracker}. */
final class StatementProxy extends JdbcProxy<Statement> {

    private final ConnectionProxy connection;
    private final StatementTracker tracker;
    private final @Nullable String prepared;
    private final Parameters parameters = new Parameters();

    private @Nullable ResultSetProxy lastResult;

    StatementProxy(Statement target, ConnectionProxy connection, @Nullable String sql) {
        super(target);
        this.connection = connection;
        this.tracker = new StatementTracker(connection.session, target);
        this.prepared = sql;
    }

    /** Follows a result of {@code DatabaseMetaData}, whose statement leads back to the connection. */
    ResultSet ofMetaData(ResultSet rows) {
        return new ResultSetProxy(rows, proxyAs(Statement.class), tracker, null).proxy;
    }

    @Override
    @Nullable
    Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "execute", "executeQuery", "executeUpdate", "executeLargeUpdate" ->
                followed(execute(method, arguments), self, true);
            case "getResultSet" -> followed(pass(method, arguments), self, true);
            case "getGeneratedKeys" -> followed(pass(method, arguments), self, false);
            case "getMoreResults" -> tracker.nextResult(() -> pass(method, arguments));
            case "close" -> {
                leaveResult();
                yield tracker.close(() -> pass(method, arguments));
            }
            case "addBatch" -> addBatch(method, arguments);
            case "executeBatch", "executeLargeBatch" -> tracker.executeBatch(() -> pass(method, arguments));
            case "clearBatch" -> {
                tracker.clearBatch();
                yield pass(method, arguments);
            }
            case "clearParameters" -> {
                parameters.clear();
                yield pass(method, arguments);
            }
            case "getConnection" -> connection.proxy;
            default -> other(method, arguments);
        };
    }

    private @Nullable Object addBatch(Method method, @Nullable Object[] arguments) throws Throwable {
        pass(method, arguments);
        if (arguments.length > 0 && arguments[0] instanceof String sql) {
            tracker.addToBatch(sql, new Parameters());
        } else if (prepared != null) {
            tracker.addToBatch(prepared, parameters);
        }
        return null;
    }

    private @Nullable Object other(Method method, @Nullable Object[] arguments) throws Throwable {
        Class<?> owner = method.getDeclaringClass();
        boolean sets = arguments.length > 1 && (owner == PreparedStatement.class || owner == CallableStatement.class);
        if (sets) {
            arguments[1] = LargeObjectProxy.targetOf(arguments[1]);
        }
        Object result = pass(method, arguments);
        if (sets && owner == PreparedStatement.class) {
            parameters.set(method, arguments);
        }
        return result;
    }

    private @Nullable Object execute(Method method, @Nullable Object[] arguments) throws Throwable {
        leaveResult();
        if (arguments.length > 0 && arguments[0] instanceof String sql) {
            return tracker.execute(sql, new Parameters(), () -> pass(method, arguments));
        }
        return prepared == null
                ? pass(method, arguments)
                : tracker.execute(prepared, parameters, () -> pass(method, arguments));
    }

    private void leaveResult() {
        if (lastResult != null) {
            lastResult.stopReading();
            lastResult = null;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Object followed(@Nullable Object result, Object self, boolean ofQuery) {
        if (!(result instanceof ResultSet rows)) {
            return result;
        } else if (lastResult == null || lastResult.target != rows) {
            Read read = ofQuery ? tracker.takeRead() : tracker.takeGeneratedKeys();
            lastResult = new ResultSetProxy(rows, self, tracker, read);
        }
        return lastResult.proxy;
    }

    @Override
    @Nullable
    Object unwrapped(@Nullable Object driversOwn, Class<?> wanted) {
        return connection.unwrapped(driversOwn, wanted);
    }
}
