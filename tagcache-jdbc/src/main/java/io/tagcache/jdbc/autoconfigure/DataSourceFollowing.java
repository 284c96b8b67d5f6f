package io.tagcache.jdbc.autoconfigure;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.integration.StartupNote;
import io.tagcache.jdbc.internal.SqlTagSource;
import io.tagcache.jdbc.internal.link.CacheLink;
import io.tagcache.jdbc.internal.session.GlobalTransactions;
import io.tagcache.jdbc.internal.session.JtaTransactions;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;
import org.springframework.util.PatternMatchUtils;

/** Follows each data source, and joins it up with the cache manager, in whichever order the two are created. */
final class DataSourceFollowing
        implements BeanPostProcessor,
                PriorityOrdered,
                SmartInitializingSingleton,
                SmartLifecycle,
                DisposableBean,
                StartupNote {

    private static final Log logger = LogFactory.getLog(DataSourceFollowing.class);
    private static final boolean JTA =
            ClassUtils.isPresent("jakarta.transaction.TransactionManager", DataSourceFollowing.class.getClassLoader());

    final SqlTagSource source;
    final boolean enabled;

    private final Set<String> followed = new ConcurrentSkipListSet<>();
    private volatile boolean running;

    DataSourceFollowing(BeanFactory beans, boolean enabled, List<String> ignoredTables, boolean installJournals) {
        String[] ignored =
                ignoredTables.stream().map(DataSourceFollowing::tableName).toArray(String[]::new);
        this.enabled = enabled;
        this.source = new SqlTagSource(
                new CacheLink(() -> createManager(beans)),
                table -> PatternMatchUtils.simpleMatch(ignored, table),
                installJournals);
    }

    /** Tables are known by their names alone, however users write them. */
    private static String tableName(String written) {
        return written.substring(written.lastIndexOf('.') + 1)
                .replaceAll("[\"`]", "")
                .strip()
                .toLowerCase(Locale.ROOT);
    }

    private static void createManager(BeanFactory beans) {
        try {
            beans.getBean(DefaultTagCacheManager.class);
        } catch (BeansException e) {
            logger.debug("The cache manager cannot be created yet, so evictions wait for it", e);
        }
    }

    /** Other libraries' wrappers come later, so this one sees the SQL that the driver is given. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (!enabled) {
            return bean;
        } else if (bean instanceof DefaultTagCacheManager manager) {
            source.connect(manager.derivedTags());
        } else if (bean instanceof DataSource dataSource) {
            followed.add(beanName);
            return source.proxies().follow(dataSource, beanName);
        } else if (JTA) {
            GlobalTransactions transactions = JtaTransactions.of(bean);
            if (transactions != null) {
                source.use(transactions);
            }
        }
        return bean;
    }

    @Override
    public String text() {
        if (!enabled) {
            return "Tags are not derived from SQL, since tagcache.jdbc.enabled is false.";
        }
        return followed.isEmpty()
                ? "Tags are derived from SQL, but no data source has been created yet."
                : "Tags are derived from the SQL of the data sources " + followed + ".";
    }

    /** Evicts after a migration on a data source that is not followed. */
    void migrated() {
        if (enabled) {
            source.evictEverything();
        }
    }

    @Override
    public void afterSingletonsInstantiated() {
        source.applicationStarted();
    }

    /** Just after the manager, so that it stops just before. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE + 1;
    }

    @Override
    public void start() {
        running = true;
        if (enabled) {
            source.start();
        }
    }

    @Override
    public void stop() {
        running = false;
        source.stop();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** A context that fails to start destroys its beans without stopping them. */
    @Override
    public void destroy() {
        source.stop();
    }
}
