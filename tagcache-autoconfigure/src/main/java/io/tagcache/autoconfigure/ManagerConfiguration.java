package io.tagcache.autoconfigure;

import io.tagcache.TagCacheManager;
import java.util.List;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;

/** The {@code tagCacheManager} bean. It is a fallback, so that another manager wins wherever any would do. */
@Configuration(proxyBeanMethods = false)
final class ManagerConfiguration {

    private static final String BOOTS_NAME = "cacheManager";
    private static final List<String> BOOTS_PROPERTIES = List.of(
            "org.springframework.boot.autoconfigure.cache.CacheProperties",
            "org.springframework.boot.cache.autoconfigure.CacheProperties");

    /** Code that was written for Boot's manager may ask for it by name. */
    @Bean
    static BeanFactoryPostProcessor tagCacheManagerAlias() {
        return beans -> {
            if (!beans.containsBean(BOOTS_NAME) && RedisCacheManagerSettings.onlyManagerIsOurs(beans)) {
                beans.registerAlias("tagCacheManager", BOOTS_NAME);
            }
        };
    }

    /** Boot registers its {@code CacheProperties} only together with its manager, and beans may inject them. */
    @Bean
    static BeanFactoryPostProcessor tagCacheBootCacheProperties() {
        return beans -> BOOTS_PROPERTIES.stream()
                .filter(name -> ClassUtils.isPresent(name, beans.getBeanClassLoader()))
                .map(name -> ClassUtils.resolveClassName(name, beans.getBeanClassLoader()))
                .filter(type -> beans.getBeanNamesForType(type, true, false).length == 0)
                .forEach(type -> ((BeanDefinitionRegistry) beans)
                        .registerBeanDefinition("spring.cache-" + type.getName(), new RootBeanDefinition(type)));
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(CachingCondition.Enabled.class)
    @Import({StoreConfiguration.class, IntegrationConfiguration.class})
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
