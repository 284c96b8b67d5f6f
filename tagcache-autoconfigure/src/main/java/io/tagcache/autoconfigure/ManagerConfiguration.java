package io.tagcache.autoconfigure;

import io.tagcache.TagCacheManager;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Import;

/** The {@code tagCacheManager} bean. It is a fallback, so that another manager wins wherever any would do. */
@Configuration(proxyBeanMethods = false)
final class ManagerConfiguration {

    private static final String BOOTS_NAME = "cacheManager";

    /** Code that was written for Boot's manager may ask for it by name. */
    @Bean
    static BeanFactoryPostProcessor tagCacheManagerAlias() {
        return beans -> {
            if (!beans.containsBean(BOOTS_NAME) && RedisCacheManagerSettings.onlyManagerIsOurs(beans)) {
                beans.registerAlias("tagCacheManager", BOOTS_NAME);
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(CachingCondition.Enabled.class)
    @Import(StoreConfiguration.class)
    static class Enabled {}

    @Configuration(proxyBeanMethods = false)
    @Conditional(CachingCondition.Disabled.class)
    static class Disabled {

        @Bean
        @Fallback
        TagCacheManager tagCacheManager() {
            return new NoOpTagCacheManager();
        }
    }
}
