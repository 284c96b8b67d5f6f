package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.database.Connector;
import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.session.PoolKind;
import io.tagcache.jdbc.internal.session.Session;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SmartDataSource;
import org.springframework.util.function.SingletonSupplier;

/** Makes one data source give out followed connections. */
final class DataSourceProxy implements MethodInterceptor {

    private final DataSource target;
    private final String name;
    private final @Nullable Router router;
    private final DataSourceProxies proxies;
    private final PoolKind kind;

    /** Null if the data source leads to others. */
    private final @Nullable Database database;

    /** The last connection of a data source that may give out one connection again and again. */
    private volatile @Nullable ConnectionProxy shared;

    DataSourceProxy(DataSource target, String name, @Nullable Router router, DataSourceProxies proxies) {
        this.target = target;
        this.name = name;
        this.router = router;
        this.proxies = proxies;
        this.kind = PoolKind.of(target);
        this.database =
                router != null || target instanceof DelegatingDataSource ? null : proxies.databaseOf(target, name);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Method method = invocation.getMethod();
        @Nullable Object[] arguments = invocation.getArguments();
        if (Connection.class.isAssignableFrom(method.getReturnType())) {
            return Connector.isConnecting() ? invocation.proceed() : connect(invocation);
        } else if (method.getName().equals("unwrap")
                && arguments[0] instanceof Class<?> type
                && type.isInstance(((ProxyMethodInvocation) invocation).getProxy())) {
            return ((ProxyMethodInvocation) invocation).getProxy();
        }
        // A pool knows only its own connections, as in Hikari's evictConnection.
        for (int i = 0; i < arguments.length; i++) {
            ConnectionProxy handler = arguments[i] instanceof Connection given ? ConnectionProxy.behind(given) : null;
            if (handler != null && handler.proxy.equals(arguments[i])) {
                arguments[i] = handler.target;
            }
        }
        Object result = invocation.proceed();
        if (router != null && arguments.length > 0) {
            router.changed(name);
        }
        return result;
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Object connect(MethodInvocation invocation) throws Throwable {
        @Nullable Object[] arguments = invocation.getArguments();
        Database reached = database == null ? null : asUser(database, arguments);
        if (!(proxies.sessions.borrow(reached, invocation::proceed) instanceof Connection connection)) {
            return null;
        }
        ConnectionProxy followed = shared;
        if (followed != null && followed.target == connection) {
            return followed.proxy;
        }
        try {
            Session session = proxies.sessions.open(connection, kind, databaseOfConnection(reached));
            if (router != null) {
                session.routed(name, router.key());
            }
            if (reached != null && reached != database) {
                session.loggedInAs(String.valueOf(arguments[0]));
            }
            Class<? extends Connection> type =
                    invocation.getMethod().getReturnType().asSubclass(Connection.class);
            followed = new ConnectionProxy(connection, type, session, kind != PoolKind.UNKNOWN);
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
        if (target instanceof SmartDataSource) {
            shared = followed;
        }
        return followed.proxy;
    }

    /** A router must be asked now, while the caller has its key. A wrapper mostly leaves its connections to another proxy. */
    private Supplier<Database> databaseOfConnection(@Nullable Database reached) {
        Database known = router != null && !router.followsTargets() ? proxies.databaseOf(target, name) : reached;
        return known != null ? () -> known : SingletonSupplier.of(() -> proxies.databaseOf(target, name));
    }

    private Database asUser(Database ofPool, @Nullable Object[] arguments) {
        return arguments.length == 2 && arguments[0] instanceof String user
                ? ofPool.asUser(user, (String) arguments[1])
                : ofPool;
    }
}
