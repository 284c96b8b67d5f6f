package io.tagcache.jdbc.autoconfigure;

import io.tagcache.jdbc.internal.proxy.DataSourceProxy;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;

/** Shows Boot's pool meters the pool itself. They read a field of it, which its proxy has but never fills. */
final class PoolMetadataUnwrapping implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof DataSourcePoolMetadataProvider provider
                && bean.getClass().getName().startsWith("org.springframework.boot.")) {
            return (DataSourcePoolMetadataProvider)
                    dataSource -> provider.getDataSourcePoolMetadata(DataSourceProxy.targetOf(dataSource));
        }
        return bean;
    }
}
