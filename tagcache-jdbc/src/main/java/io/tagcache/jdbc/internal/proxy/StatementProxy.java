package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.tags.Batch;
import io.tagcache.jdbc.internal.tags.Lookup;
import io.tagcache.jdbc.internal.tags.SqlText;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps a statement's parameters and its batch, and runs it through its connection's tracker. */
final class StatementProxy extends JdbcProxy<Statement> {

    private static final @Nullable Object[] NO_PARAMETERS = {};
    private static final int LONGEST_KEY = 36;

    private final ConnectionProxy connection;
    private final @Nullable SqlText prepared;

    /** By their JDBC index. Only values that could be keys are kept. */
    private @Nullable Object[] parameters = NO_PARAMETERS;

    private @Nullable Batch batch;
    private @Nullable SqlText lastRun;
    private List<Lookup> lookups = List.of();
    private @Nullable ResultSetProxy lastResult;

    StatementProxy(Statement target, ConnectionProxy connection, @Nullable String sql) {
        super(target);
        this.connection = connection;
        this.prepared = sql == null ? null : connection.source.text(sql);
    }

    @Override
    @Nullable
    Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "execute", "executeQuery", "executeUpdate", "executeLargeUpdate" ->
                followed(execute(method, arguments), self, lookups);
            case "getResultSet" -> followed(pass(method, arguments), self, lookups);
            case "getGeneratedKeys" -> followed(pass(method, arguments), self, List.of());
            case "addBatch" -> addBatch(method, arguments);
            case "executeBatch", "executeLargeBatch" -> executeBatch(method, arguments);
            case "clearBatch" -> {
                batch = null;
                yield pass(method, arguments);
            }
            case "getConnection" -> connection.proxy;
            default -> {
                Object result = pass(method, arguments);
                if (arguments.length > 1 && method.getDeclaringClass() == PreparedStatement.class) {
                    keep(method, arguments);
                }
                yield result;
            }
        };
    }

    /** Keeps what a setter was given. The driver has accepted its index. */
    private void keep(Method setter, @Nullable Object[] arguments) {
        if (arguments[0] instanceof Integer index && index > 0) {
            if (index >= parameters.length) {
                parameters = Arrays.copyOf(parameters, 2 * index + 2);
            }
            parameters[index] = setter.getName().equals("setNull") ? null : possibleKey(arguments[1]);
        }
    }

    private static @Nullable Object possibleKey(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return bytes.length <= LONGEST_KEY ? bytes.clone() : null;
        }
        boolean shortText = value instanceof String text && text.length() <= LONGEST_KEY;
        return shortText || value instanceof Number || value instanceof UUID ? value : null;
    }

    private @Nullable SqlText textOf(@Nullable Object[] arguments) {
        return arguments.length > 0 && arguments[0] instanceof String sql ? connection.source.text(sql) : prepared;
    }

    private @Nullable Object execute(Method method, @Nullable Object[] arguments) throws Throwable {
        SqlText text = textOf(arguments);
        lastRun = text;
        lastResult = null;
        lookups = new ArrayList<>(1);
        return text == null
                ? pass(method, arguments)
                : connection.tracker.execute(text, parameters, lookups, () -> pass(method, arguments));
    }

    private @Nullable Object addBatch(Method method, @Nullable Object[] arguments) throws Throwable {
        pass(method, arguments);
        SqlText text = textOf(arguments);
        if (batch == null) {
            batch = new Batch();
        }
        if (text != null) {
            connection.tracker.addTo(batch, text, parameters);
        }
        return null;
    }

    /** A batch that fails is kept, since JDBC leaves it to the driver whether it is. */
    private @Nullable Object executeBatch(Method method, @Nullable Object[] arguments) throws Throwable {
        Object counts = batch == null
                ? pass(method, arguments)
                : connection.tracker.execute(batch, () -> pass(method, arguments));
        batch = null;
        return counts;
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Object followed(@Nullable Object result, Object self, List<Lookup> ofResult) {
        if (!(result instanceof ResultSet rows)) {
            return result;
        } else if (lastResult == null || lastResult.target != rows) {
            lastResult = new ResultSetProxy(rows, self, connection.tracker, lastRun, ofResult);
        }
        return lastResult.proxy;
    }

    @Override
    void unwrappedAs(Class<?> type) {
        connection.unwrappedAs(type);
    }
}
