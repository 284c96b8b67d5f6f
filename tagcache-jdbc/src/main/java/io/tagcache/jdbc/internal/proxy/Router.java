package io.tagcache.jdbc.internal.proxy;

import java.lang.reflect.Method;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A data source that chooses among others for each caller. */
interface Router {

    /** Stands for the lookup key of a caller that has none. */
    String DEFAULT_KEY = "(default)";

    /** Returns the router that a data source is, if it is one. */
    static @Nullable Router of(DataSource dataSource, DataSourceProxies proxies) {
        if (dataSource instanceof AbstractRoutingDataSource routing) {
            return new OfSpring(routing, proxies);
        }
        return ClassUtils.isPresent(
                        "com.baomidou.dynamic.datasource.DynamicRoutingDataSource", Router.class.getClassLoader())
                ? DynamicRouter.of(dataSource, proxies)
                : null;
    }

    /** Returns the calling thread's lookup key. It may throw if the thread has none. */
    Object key();

    /** Returns the data source that the calling thread is routed to. */
    DataSource target();

    /** Returns whether the data sources that it routes to have proxies of their own. */
    default boolean followsTargets() {
        return false;
    }

    /** Is told that data sources may have been added. */
    void changed(String name);

    /** Spring's router, which says what it chooses only to its subclasses. */
    record OfSpring(AbstractRoutingDataSource routing, DataSourceProxies proxies) implements Router {

        private static final Method KEY = extensionPoint("determineCurrentLookupKey");
        private static final Method TARGET = extensionPoint("determineTargetDataSource");

        private static Method extensionPoint(String name) {
            Method method = Objects.requireNonNull(ReflectionUtils.findMethod(AbstractRoutingDataSource.class, name));
            ReflectionUtils.makeAccessible(method);
            return method;
        }

        /** A replica has its primary's data, so the key is the one that a read-write transaction would get. */
        @Override
        public Object key() {
            boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
            if (readOnly) {
                TransactionSynchronizationManager.setCurrentTransactionReadOnly(false);
            }
            try {
                return Objects.requireNonNullElse(ReflectionUtils.invokeMethod(KEY, routing), DEFAULT_KEY);
            } finally {
                if (readOnly) {
                    TransactionSynchronizationManager.setCurrentTransactionReadOnly(true);
                }
            }
        }

        /** The targets stay as they are, since applications keep the map of them and change it. */
        @Override
        public void changed(String name) {
            try {
                routing.getResolvedDataSources().values().forEach(target -> proxies.expect(target, name));
            } catch (IllegalStateException hasNoMap) {
                // A subclass finds its targets itself, and each is met when it is first used.
            }
        }

        @Override
        public DataSource target() {
            return (DataSource) Objects.requireNonNull(ReflectionUtils.invokeMethod(TARGET, routing));
        }
    }
}
