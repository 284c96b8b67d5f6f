package io.tagcache.autoconfigure;

import io.tagcache.internal.core.DefaultTagCacheManager;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;

/**
 * Tells the core when each transaction begins, and of a pool that reads uncommitted data.
 * For transactions, Boot would do so only for the transaction managers that it builds.
 *
 * <p>It asks for no bean, so that it changes nothing about when they are created: it joins the managers up as they
 * appear, in either order.
 */
final class TransactionListening implements BeanPostProcessor, PriorityOrdered {

    private final Set<ConfigurableTransactionManager> seen = Collections.newSetFromMap(new WeakHashMap<>());
    private @Nullable DefaultTagCacheManager caches;
    private @Nullable String dirtyPool;

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof DefaultTagCacheManager manager) {
            found(manager);
        } else if (bean instanceof TransactionManager
                && target(bean) instanceof ConfigurableTransactionManager manager) {
            found(manager);
        } else if (bean instanceof DataSource && readsUncommitted(target(bean))) {
            foundDirtyPool(beanName);
        }
        return bean;
    }

    /** Hikari has the first of these settings, and Tomcat's pool, DBCP and Druid have the second. */
    private static boolean readsUncommitted(Object dataSource) {
        BeanWrapper pool = new BeanWrapperImpl(dataSource);
        return Stream.of("transactionIsolation", "defaultTransactionIsolation")
                .filter(pool::isReadableProperty)
                .map(setting -> String.valueOf(pool.getPropertyValue(setting)))
                .anyMatch(level -> level.matches("(?i)1|.*READ_UNCOMMITTED"));
    }

    private synchronized void foundDirtyPool(String name) {
        dirtyPool = name;
        if (caches != null) {
            caches.derivedTags().poolReadsUncommitted(name);
        }
    }

    private static Object target(Object bean) {
        Object target = AopProxyUtils.getSingletonTarget(bean);
        return target == null ? bean : target(target);
    }

    private synchronized void found(DefaultTagCacheManager manager) {
        caches = manager;
        seen.forEach(transactions -> listen(transactions, manager));
        if (dirtyPool != null) {
            foundDirtyPool(dirtyPool);
        }
    }

    private synchronized void found(ConfigurableTransactionManager transactions) {
        // The proxy of a scoped or lazy manager has no listeners of its own. Its target comes by here when it is
        // created.
        if (!AopUtils.isAopProxy(transactions) && seen.add(transactions) && caches != null) {
            listen(transactions, caches);
        }
    }

    /** Replaces the list, which may be immutable, or in use by another thread. */
    private static void listen(ConfigurableTransactionManager transactions, DefaultTagCacheManager caches) {
        List<TransactionExecutionListener> listeners = new ArrayList<>(transactions.getTransactionExecutionListeners());
        listeners.add(0, caches.listenerFor(transactions));
        transactions.setTransactionExecutionListeners(listeners);
    }
}
