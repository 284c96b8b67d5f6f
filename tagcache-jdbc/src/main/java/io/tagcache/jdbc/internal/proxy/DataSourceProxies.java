package io.tagcache.jdbc.internal.proxy;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.session.Sessions;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.util.ClassUtils;

/** Makes an application's data sources give out followed connections. A proxy has its target's class if it can. */
public final class DataSourceProxies {

    final Sessions sessions;

    /** The target of each proxy. A marker interface would not do, since Boot copies a data source by its class. */
    private final Map<DataSource, DataSource> targets = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<DataSource, DataSource>build()
            .asMap();

    public DataSourceProxies(Sessions sessions) {
        this.sessions = sessions;
    }

    /**
     * Returns what the application is to use in place of a data source.
     *
     * @throws UnfollowableException if its connections cannot be followed
     */
    public DataSource follow(DataSource target, String name) {
        if (isProxy(target)) {
            return target;
        }
        // A wrapper may run statements of its own on a connection, or commit it by another way.
        if (target instanceof DelegatingDataSource wrapper && wrapper.getTargetDataSource() != null) {
            wrapper.setTargetDataSource(follow(wrapper.getTargetDataSource(), name));
        }
        if (target instanceof TransactionAwareDataSourceProxy) {
            return target;
        }
        Class<?> type = ClassUtils.getUserClass(target);
        boolean keepsClass = ProxyClass.canExtend(type, "getConnection|unwrap|isWrapperFor|close");
        if (keepsClass) {
            checkConnectionTypes(type, name);
        }
        Router router = Router.of(target, this);
        if (router != null) {
            router.changed(name);
            sessions.addRoute(name, router::key);
        }
        expect(target, name);
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(keepsClass);
        factory.setOpaque(true);
        factory.addAdvice(new DataSourceProxy(target, name, router, this));
        DataSource proxy = (DataSource) factory.getProxy();
        targets.put(proxy, target);
        return proxy;
    }

    /** Has a data source's metadata read at start-up, unless it only leads to others. */
    void expect(DataSource dataSource, String name) {
        DataSource own = targetOf(dataSource);
        if (!(own instanceof DelegatingDataSource) && Router.of(own, this) == null) {
            sessions.databases().of(own, name);
        }
    }

    private static void checkConnectionTypes(Class<?> type, String name) {
        for (Method method : type.getMethods()) {
            Class<?> given = method.getReturnType();
            if (method.getName().equals("getConnection")
                    && Connection.class.isAssignableFrom(given)
                    && !ProxyClass.canExtend(given, ".*")) {
                throw new UnfollowableException(name, given);
            }
        }
    }

    public boolean isProxy(@Nullable DataSource dataSource) {
        return dataSource != null && targets.containsKey(dataSource);
    }

    /** Returns the data source behind a proxy, or else the data source itself. */
    public DataSource targetOf(DataSource dataSource) {
        return targets.getOrDefault(dataSource, dataSource);
    }

    /** Returns the database that a data source leads the calling thread to. */
    Database databaseOf(DataSource dataSource, String name) {
        DataSource own = targetOf(dataSource);
        if (own instanceof DelegatingDataSource wrapper && wrapper.getTargetDataSource() != null) {
            return databaseOf(wrapper.getTargetDataSource(), name);
        }
        Router router = Router.of(own, this);
        return router == null ? sessions.databases().of(own, name) : databaseOf(router.target(), name);
    }

    /** Says that a data source gives connections of a class that no proxy can extend. */
    public static final class UnfollowableException extends RuntimeException {

        private static final long serialVersionUID = 1L;

        UnfollowableException(String name, Class<?> connectionType) {
            super("tagcache-jdbc cannot follow the data source '" + name + "', so its writes would evict nothing: its"
                    + " getConnection returns " + connectionType.getName() + ", which is final or has final methods."
                    + " Make the bean a DelegatingDataSource around a data source whose getConnection returns"
                    + " java.sql.Connection, or set tagcache.jdbc.enabled=false and name your tags.");
        }
    }
}
