package io.tagcache.jdbc.autoconfigure;

import liquibase.integration.spring.SpringLiquibase;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Follows a data source of Liquibase's own, as with {@code spring.liquibase.user}, which is no bean. */
record LiquibaseFollowing(DataSourceFollowing following) implements BeanPostProcessor {

    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        if (following.enabled && bean instanceof SpringLiquibase liquibase && liquibase.getDataSource() != null) {
            liquibase.setDataSource(following.source.proxies().follow(liquibase.getDataSource(), beanName));
        }
        return bean;
    }
}
