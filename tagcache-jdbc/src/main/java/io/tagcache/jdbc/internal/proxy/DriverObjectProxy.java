package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.session.Session;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An object of the driver's that the application has unwrapped, and through which it can write unseen. PostgreSQL's
 * connection is often unwrapped for something harmless, so that one counts only from the first call that may not be.
 */
final class DriverObjectProxy extends JdbcProxy<Object> {

    private static final String POSTGRESQL = "org.postgresql.jdbc.PgConnection";
    private static final Set<String> HARMLESS = Set.of(("getNotifications getBackendPID getParameterStatus"
                    + " getParameterStatuses escapeIdentifier escapeLiteral createArrayOf addDataType cancelQuery"
                    + " getPrepareThreshold setPrepareThreshold getDefaultFetchSize setDefaultFetchSize"
                    + " getPreferQueryMode getAutoCommit isClosed isValid isWrapperFor hashCode toString")
            .split(" "));

    private final Session session;

    private DriverObjectProxy(Object target, Session session) {
        super(target);
        this.session = session;
    }

    /** The class has final methods, so a proxy can stand in only for its interfaces, as JDBC allows. */
    static Object of(Object driversOwn, Class<?> wanted, Session session) {
        Class<?> type = driversOwn.getClass();
        if (type.getName().equals(POSTGRESQL) && wanted.isInterface()) {
            return Proxy.newProxyInstance(
                    type.getClassLoader(), type.getInterfaces(), new DriverObjectProxy(driversOwn, session));
        }
        session.unwrapped(type);
        return driversOwn;
    }

    @Override
    @Nullable
    Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
        if (!HARMLESS.contains(method.getName())) {
            session.unwrapped(target.getClass());
        }
        return pass(method, arguments);
    }

    @Override
    @Nullable
    Object unwrapped(@Nullable Object driversOwn, Class<?> wanted) {
        session.unwrapped(target.getClass());
        return driversOwn;
    }
}
