package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.tags.ConnectionTracker;
import io.tagcache.jdbc.internal.tags.SqlTagSource;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Tells a {@link ConnectionTracker} where a connection's transactions end, and follows its statements. */
final class ConnectionProxy extends JdbcProxy<Connection> {

    final SqlTagSource source;
    final ConnectionTracker tracker;
    final Connection proxy;

    /** Whether the target leads to a followed connection. A lazy one can say so only once it has been used. */
    private @Nullable Boolean followedBelow;

    ConnectionProxy(Connection target, SqlTagSource source) {
        super(target);
        this.source = source;
        this.tracker = new ConnectionTracker(source, target);
        this.proxy = proxyAs(Connection.class);
    }

    @Override
    @Nullable
    Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "createStatement", "prepareStatement", "prepareCall" -> statement(method, arguments);
            case "commit" -> tracker.commit(() -> pass(method, arguments));
            case "rollback" ->
                arguments.length == 0 ? tracker.rollback(() -> pass(method, arguments)) : pass(method, arguments);
            case "close", "abort" -> tracker.close(() -> pass(method, arguments));
            case "setAutoCommit" ->
                Boolean.TRUE.equals(arguments[0])
                        ? tracker.commit(() -> pass(method, arguments))
                        : pass(method, arguments);
            case "setTransactionIsolation" ->
                tracker.isolate(arguments[0] instanceof Integer level ? level : 0, () -> pass(method, arguments));
            case "getMetaData" ->
                pass(method, arguments) instanceof DatabaseMetaData database
                        ? new MetaDataProxy(database).proxyAs(DatabaseMetaData.class)
                        : null;
            default -> pass(method, arguments);
        };
    }

    private @Nullable Object statement(Method method, @Nullable Object[] arguments) throws Throwable {
        Object created = pass(method, arguments);
        if (!(created instanceof Statement statement) || isFollowedBelow()) {
            return created;
        }
        String sql = arguments.length > 0 && arguments[0] instanceof String text ? text : null;
        return new StatementProxy(statement, this, sql).proxyAs(method.getReturnType());
    }

    private boolean isFollowedBelow() {
        if (followedBelow == null) {
            try {
                followedBelow = target.isWrapperFor(Followed.class);
            } catch (SQLException unsupported) {
                followedBelow = false;
            }
        }
        return followedBelow;
    }

    @Override
    void unwrappedAs(Class<?> type) {
        if (!isFollowedBelow()) {
            tracker.unwrappedAs(type);
        }
    }

    private final class MetaDataProxy extends JdbcProxy<DatabaseMetaData> {

        MetaDataProxy(DatabaseMetaData target) {
            super(target);
        }

        @Override
        @Nullable
        Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
            return method.getName().equals("getConnection") ? proxy : pass(method, arguments);
        }

        @Override
        void unwrappedAs(Class<?> type) {
            ConnectionProxy.this.unwrappedAs(type);
        }
    }
}
