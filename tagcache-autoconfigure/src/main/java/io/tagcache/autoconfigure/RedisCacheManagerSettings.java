package io.tagcache.autoconfigure;

import io.tagcache.TagCacheManager;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cache.CacheManager;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheManager.RedisCacheManagerBuilder;
import org.springframework.data.redis.cache.RedisCacheWriter.TtlFunction;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * What the application had Boot's {@code RedisCacheManager} do, through {@code spring.cache.*}, a {@link
 * RedisCacheConfiguration} bean and builder customizers. Ignoring them would lengthen times to live, and merge
 * deployments that a prefix kept apart.
 */
final class RedisCacheManagerSettings {

    private static final List<String> CUSTOMIZER_TYPES = List.of(
            "org.springframework.boot.autoconfigure.cache.RedisCacheManagerBuilderCustomizer",
            "org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer");

    private final RedisCacheManagerBuilder builder = RedisCacheManager.builder();
    private final List<String> declaredNames;
    private final RedisCacheConfiguration ofProperties;

    RedisCacheManagerSettings(Binder binder, ConfigurableListableBeanFactory beans) {
        declaredNames = binder.bind("spring.cache.cache-names", Bindable.listOf(String.class))
                .orElse(List.of());
        ofProperties = fromProperties(binder);
        builder.cacheDefaults(ofProperties);
        // Beside a manager of the application's own, these beans are for that one.
        if (onlyManagerIsOurs(beans)) {
            beans.getBeanProvider(RedisCacheConfiguration.class).ifUnique(builder::cacheDefaults);
            CUSTOMIZER_TYPES.stream()
                    .filter(type -> ClassUtils.isPresent(type, null))
                    .forEach(type -> customize(beans, ClassUtils.resolveClassName(type, null)));
        }
    }

    /** As in Boot's own condition, a manager that is hidden from injection by type does not count. */
    static boolean onlyManagerIsOurs(ConfigurableListableBeanFactory beans) {
        List<String> ours = List.of(beans.getBeanNamesForType(TagCacheManager.class, true, false));
        return Stream.of(beans.getBeanNamesForType(CacheManager.class, true, false))
                .allMatch(name -> ours.contains(name) || isHidden(name, beans));
    }

    private static boolean isHidden(String name, ConfigurableListableBeanFactory beans) {
        // The target of a scoped proxy is hidden too, but its proxy is not.
        return beans.containsBeanDefinition(name)
                && beans.getBeanDefinition(name) instanceof AbstractBeanDefinition definition
                && !(definition.isAutowireCandidate() && definition.isDefaultCandidate());
    }

    List<String> cacheNames() {
        return Stream.concat(declaredNames.stream(), builder.getConfiguredCaches().stream())
                .toList();
    }

    Optional<TtlFunction> defaultTtl() {
        return ttl(builder.cacheDefaults());
    }

    Optional<TtlFunction> ttl(String cache) {
        return builder.getCacheConfigurationFor(cache).flatMap(RedisCacheManagerSettings::ttl);
    }

    /** A cache that is only listed by name has the defaults' configuration. */
    boolean hasOwnTtl(String cache) {
        return builder.getCacheConfigurationFor(cache)
                .filter(own ->
                        !own.getTtlFunction().equals(builder.cacheDefaults().getTtlFunction()))
                .flatMap(RedisCacheManagerSettings::ttl)
                .isPresent();
    }

    boolean cacheNullValuesByDefault() {
        return builder.cacheDefaults().getAllowCacheNullValues();
    }

    Optional<Boolean> cacheNullValues(String cache) {
        return builder.getCacheConfigurationFor(cache).map(RedisCacheConfiguration::getAllowCacheNullValues);
    }

    String keyPrefix() {
        return RedisKeyScopes.fixedPrefix(builder.cacheDefaults());
    }

    /** With {@code fixedPrefixes} false, {@code tagcache.key-prefix} is set, and replaces them. */
    @SuppressWarnings("ReferenceEquality")
    RedisKeyScopes keyScopes(String cache, boolean fixedPrefixes) {
        RedisCacheConfiguration configuration =
                builder.getCacheConfigurationFor(cache).orElse(builder.cacheDefaults());
        boolean ownSerializer = configuration.getKeySerializationPair() != ofProperties.getKeySerializationPair();
        return RedisKeyScopes.of(cache, configuration, ownSerializer, fixedPrefixes ? keyPrefix() : null);
    }

    private static RedisCacheConfiguration fromProperties(Binder binder) {
        RedisCacheConfiguration defaults = RedisCacheConfiguration.defaultCacheConfig()
                .prefixCacheNameWith(binder.bind("spring.cache.redis.key-prefix", String.class)
                        .orElse(""))
                .entryTtl(binder.bind("spring.cache.redis.time-to-live", Duration.class)
                        .map(ttl -> ttl.isZero() ? ResolvedSettings.NO_EXPIRY : ttl)
                        .orElse(Duration.ZERO));
        return binder.bind("spring.cache.redis.cache-null-values", Boolean.class)
                        .orElse(true)
                ? defaults
                : defaults.disableCachingNullValues();
    }

    private void customize(ListableBeanFactory beans, Class<?> type) {
        Method customize = ClassUtils.getMethod(type, "customize", RedisCacheManagerBuilder.class);
        beans.getBeanProvider(type)
                .orderedStream()
                .forEach(bean -> ReflectionUtils.invokeMethod(customize, bean, builder));
    }

    /** A fixed zero is what a configuration holds if it was given no time to live. A computed one means no expiry. */
    private static Optional<TtlFunction> ttl(RedisCacheConfiguration configuration) {
        TtlFunction function = configuration.getTtlFunction();
        if (function.getClass() == TtlFunction.persistent().getClass()
                && function.getTimeToLive("", null).isZero()) {
            return Optional.empty();
        }
        return Optional.of((key, value) -> expiry(function.getTimeToLive(key, value)));
    }

    private static Duration expiry(@Nullable Duration ttl) {
        return ttl == null || ttl.isZero() || ttl.isNegative() || ttl.compareTo(ResolvedSettings.NO_EXPIRY) > 0
                ? ResolvedSettings.NO_EXPIRY
                : ttl;
    }
}
