package io.tagcache.jdbc.internal.proxy;

import com.baomidou.dynamic.datasource.DynamicRoutingDataSource;
import com.baomidou.dynamic.datasource.toolkit.DynamicDataSourceContextHolder;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The router of the library dynamic-datasource. Under {@code @DSTransactional} its own connections ignore {@code commit}
 * and {@code close}, so the data sources beneath it are followed.
 */
record DynamicRouter(DynamicRoutingDataSource routing, DataSourceProxies proxies) implements Router {

    static @Nullable Router of(DataSource dataSource, DataSourceProxies proxies) {
        return dataSource instanceof DynamicRoutingDataSource routing ? new DynamicRouter(routing, proxies) : null;
    }

    @Override
    public Object key() {
        String key = DynamicDataSourceContextHolder.peek();
        return key == null || key.isEmpty() ? DEFAULT_KEY : key;
    }

    @Override
    public DataSource target() {
        return routing.determineDataSource();
    }

    @Override
    public boolean followsTargets() {
        return true;
    }

    @Override
    public void changed(String ofRouter) {
        routing.getDataSources().replaceAll((name, target) -> proxies.follow(target, name));
        routing.getGroupDataSources()
                .values()
                .forEach(group -> group.getDataSourceMap().replaceAll((name, target) -> proxies.follow(target, name)));
    }
}
