package io.tagcache.autoconfigure;

import io.tagcache.TagCacheManager;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * Registers the {@link TagCacheManager} and turns caching on. It runs before Boot's cache auto-configuration, which
 * then backs off. Boot's classes are named as text, once for Boot 3 and once for Boot 4, which moved them.
 */
@AutoConfiguration(
        beforeName = {TagCacheAutoConfiguration.BOOT_3_CACHE, TagCacheAutoConfiguration.BOOT_4_CACHE},
        afterName = {
            TagCacheAutoConfiguration.BOOT_3_REDIS,
            TagCacheAutoConfiguration.BOOT_4_REDIS,
            "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
            "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
        })
@Import(SettingsConfiguration.class)
public final class TagCacheAutoConfiguration {

    static final String BOOT_3_CACHE = "org.springframework.boot.autoconfigure.cache.CacheAutoConfiguration";
    static final String BOOT_4_CACHE = "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration";
    static final String BOOT_3_REDIS = "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration";
    static final String BOOT_4_REDIS = "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration";

    @Configuration(proxyBeanMethods = false)
    @Conditional(CachingCondition.Enabled.class)
    @Import(AspectConfiguration.class)
    static class Enabled {}

    @Configuration(proxyBeanMethods = false)
    @Conditional(CachingCondition.OurType.class)
    @Import(ManagerConfiguration.class)
    static class InPlaceOfBoots {}
}
