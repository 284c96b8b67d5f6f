package io.tagcache.jdbc.autoconfigure;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.jdbc.internal.proxy.DataSourceProxy;
import io.tagcache.jdbc.internal.tags.CacheLink;
import io.tagcache.jdbc.internal.tags.SqlTagSource;
import java.util.List;
import java.util.Locale;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.jdbc.datasource.SmartDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.util.PatternMatchUtils;

/** Follows each data source, and joins it up with the cache manager, in whichever order the two are created. */
final class DataSourceFollowing implements BeanPostProcessor, PriorityOrdered {

    private static final Log logger = LogFactory.getLog(DataSourceFollowing.class);

    final SqlTagSource source;

    DataSourceFollowing(BeanFactory beans, List<String> ignoredTables) {
        String[] ignored =
                ignoredTables.stream().map(DataSourceFollowing::tableName).toArray(String[]::new);
        this.source = new SqlTagSource(
                new CacheLink(() -> createManager(beans)), table -> PatternMatchUtils.simpleMatch(ignored, table));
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
        if (bean instanceof DefaultTagCacheManager manager) {
            source.connect(manager.derivedTags());
        } else if (bean instanceof TransactionAwareDataSourceProxy aware && aware.getTargetDataSource() != null) {
            // A transaction manager looks through this proxy, and commits on a connection of its target.
            aware.setTargetDataSource(follow(aware.getTargetDataSource()));
        } else if (bean instanceof DataSource dataSource) {
            return follow(dataSource);
        }
        return bean;
    }

    private DataSource follow(DataSource dataSource) {
        return DataSourceProxy.of(dataSource, source, dataSource instanceof SmartDataSource);
    }
}
