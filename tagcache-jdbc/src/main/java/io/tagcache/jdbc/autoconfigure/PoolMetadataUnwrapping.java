package io.tagcache.jdbc.autoconfigure;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;

/** Shows Boot's pool meters the pool itself. They read a field of it, which its proxy has but never fills. */
record PoolMetadataUnwrapping(DataSourceFollowing following) implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof DataSourcePoolMetadataProvider provider
                && bean.getClass().getName().startsWith("org.springframework.boot.")) {
            return (DataSourcePoolMetadataProvider) dataSource -> provider.getDataSourcePoolMetadata(
                    following.source.proxies().targetOf(dataSource));
        }
        return bean;
    }
}
