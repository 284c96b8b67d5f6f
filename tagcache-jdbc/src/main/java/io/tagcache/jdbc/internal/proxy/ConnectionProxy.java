package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.rules.Setting;
import io.tagcache.jdbc.internal.session.Session;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Tells a {@link Session} where a connection's transactions end, and follows its statements. Of several proxies around
 * one connection only the one nearest to the driver does that, since a wrapper may put off a commit or change the SQL.
 */
final class ConnectionProxy extends JdbcProxy<Connection> {

    final Session session;
    final Connection proxy;

    /** The session that follows the connection. A lazy connection can tell only once it has been used. */
    private @Nullable Session follower;

    ConnectionProxy(Connection target, Class<? extends Connection> type, Session session, boolean pooled) {
        super(target);
        this.session = session;
        this.proxy = proxyAs(type);
        if (pooled) {
            // A pool keeps what is beneath it open, so a proxy there would not see its borrowers come and go.
            follower = session;
            for (ConnectionProxy inner = behind(target); inner != null; inner = behind(inner.target)) {
                inner.session.standDown();
            }
        }
    }

    /** Returns the handler of the outermost proxy that a connection leads to, if there is one. */
    static @Nullable ConnectionProxy behind(Connection connection) {
        try {
            return connection.isWrapperFor(ConnectionProxy.class) ? connection.unwrap(ConnectionProxy.class) : null;
        } catch (SQLException | RuntimeException unsupported) {
            return null;
        }
    }

    private boolean follows() {
        follower();
        return !session.hasStoodDown();
    }

    private Session follower() {
        if (follower == null) {
            ConnectionProxy inner = behind(target);
            follower = inner == null ? session : inner.follower();
            if (inner != null) {
                session.handOverTo(follower);
            }
        }
        return follower;
    }

    @Override
    @Nullable
    Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
        if (session.hasStoodDown()) {
            return pass(method, arguments);
        }
        Session.Call call = () -> pass(method, arguments);
        return switch (method.getName()) {
            case "createStatement", "prepareStatement", "prepareCall" -> statement(method, arguments);
            case "commit" -> session.commit(call);
            case "rollback" -> arguments.length == 0 ? session.rollback(call) : session.rollbackToSavepoint(call);
            case "close", "abort" -> session.close(call);
            case "setAutoCommit" -> session.setAutoCommit(Boolean.TRUE.equals(arguments[0]), call);
            case "setTransactionIsolation" -> session.isolate(arguments[0] instanceof Integer level ? level : 0, call);
            case "setSchema" -> session.set(Setting.SCHEMA, (String) arguments[0], call);
            case "setCatalog" -> session.set(Setting.CATALOG, (String) arguments[0], call);
            case "getMetaData" ->
                call.proceed() instanceof DatabaseMetaData database
                        ? new MetaDataProxy(database).proxyAs(DatabaseMetaData.class)
                        : null;
            default -> {
                // A pool's own type of connection may have a getter for the driver's.
                Object result = call.proceed();
                yield result instanceof Connection ? unwrapped(result, method.getReturnType()) : result;
            }
        };
    }

    private @Nullable Object statement(Method method, @Nullable Object[] arguments) throws Throwable {
        Object created = pass(method, arguments);
        if (!(created instanceof Statement statement) || !follows()) {
            return created;
        }
        String sql = arguments.length > 0 && arguments[0] instanceof String text ? text : null;
        return new StatementProxy(statement, this, sql).proxyAs(method.getReturnType());
    }

    @Override
    @Nullable
    Object unwrapped(@Nullable Object driversOwn, Class<?> wanted) {
        return driversOwn == null || driversOwn instanceof JdbcProxy || !follows()
                ? driversOwn
                : DriverObjectProxy.of(driversOwn, wanted, session);
    }

    private final class MetaDataProxy extends JdbcProxy<DatabaseMetaData> {

        MetaDataProxy(DatabaseMetaData target) {
            super(target);
        }

        @Override
        @Nullable
        Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
            Object result = method.getName().equals("getConnection") ? proxy : pass(method, arguments);
            if (result instanceof ResultSet rows && follows()) {
                Statement own = rows.getStatement();
                return own == null ? rows : new StatementProxy(own, ConnectionProxy.this, null).ofMetaData(rows);
            }
            return result;
        }

        @Override
        @Nullable
        Object unwrapped(@Nullable Object driversOwn, Class<?> wanted) {
            return ConnectionProxy.this.unwrapped(driversOwn, wanted);
        }
    }
}
