package io.tagcache.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;

/**
 * Registers the manager when {@code spring.cache.type} asks Boot for another, such as Caffeine. It comes after Boot's
 * cache auto-configuration, which would back off if it saw a manager.
 */
@AutoConfiguration(
        after = TagCacheAutoConfiguration.class,
        afterName = {TagCacheAutoConfiguration.BOOT_3_CACHE, TagCacheAutoConfiguration.BOOT_4_CACHE})
@ConditionalOnBean(ResolvedSettings.class)
@Conditional(CachingCondition.OtherType.class)
@Import(ManagerConfiguration.class)
public final class TagCacheBesideBootAutoConfiguration {}
