package io.tagcache.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.data.redis.cache.RedisCacheWriter.TtlFunction;
import org.springframework.util.StringUtils;

/** The settings whose defaults depend on the application, on {@code spring.cache.*} or on the cache. */
final class ResolvedSettings {

    /** Stands for no expiry, since tag versions and sets must outlive their entries by a known time. */
    static final Duration NO_EXPIRY = Duration.ofDays(36_500);

    private static final Duration DEFAULT_TTL = Duration.ofHours(1);
    private static final Pattern PACKAGE =
            Pattern.compile("(\\p{javaJavaIdentifierPart}+(?:\\.\\p{javaJavaIdentifierPart}+)*)(?:\\.\\*{0,2})?");

    private final CacheOverrides overrides;
    private final RedisCacheManagerSettings boot;
    private final String keyPrefix;
    private final boolean defaultKeyPrefix;
    private final String applicationName;
    private final List<String> allowedPackages;
    private final List<String> cacheNames;
    private final TtlFunction defaultTtl;
    private final boolean cacheNullValues;
    private final boolean nearEnabled;

    ResolvedSettings(
            TagCacheProperties properties, ConfigurableEnvironment environment, ConfigurableListableBeanFactory beans) {
        overrides = new CacheOverrides(environment);
        for (WrittenProperty property : WrittenProperty.in(environment)) {
            if (!overrides.add(property)) {
                UnknownProperties.refuse(property);
            }
        }
        Binder binder = Binder.get(environment);
        boot = new RedisCacheManagerSettings(binder, beans);
        List<String> ownPackages = ApplicationPackages.of(beans);
        applicationName = applicationName(binder, ownPackages);
        defaultKeyPrefix = properties.keyPrefix() == null;
        keyPrefix = Objects.requireNonNullElseGet(properties.keyPrefix(), () -> boot.keyPrefix() + applicationName);
        allowedPackages = union(
                ownPackages,
                properties.allowedPackages().stream()
                        .filter(StringUtils::hasText)
                        .map(ResolvedSettings::packageName)
                        .toList());
        cacheNames = union(boot.cacheNames(), overrides.names());
        defaultTtl = Optional.ofNullable(properties.defaultTtl())
                .map(TtlFunction::just)
                .or(boot::defaultTtl)
                .orElse(TtlFunction.just(DEFAULT_TTL));
        cacheNullValues = Objects.requireNonNullElse(properties.cacheNullValues(), boot.cacheNullValuesByDefault());
        nearEnabled = properties.near().enabled();
    }

    String keyPrefix() {
        return keyPrefix;
    }

    boolean hasDefaultKeyPrefix() {
        return defaultKeyPrefix;
    }

    String applicationName() {
        return applicationName;
    }

    /** {@return what {@code tagcache.caches.<name>.*} says of a cache} */
    SingleCacheProperties cache(String name) {
        return overrides.of(name);
    }

    RedisKeyScopes keyScopes(String cache) {
        return boot.keyScopes(cache, defaultKeyPrefix);
    }

    /** {@return package names with no trailing dot or wildcard; each stands for its subpackages too} */
    List<String> allowedPackages() {
        return allowedPackages;
    }

    /** {@return the caches that exist from the start} */
    List<String> cacheNames() {
        return cacheNames;
    }

    TtlFunction ttl(String cache) {
        return Optional.ofNullable(cache(cache).ttl())
                .map(TtlFunction::just)
                .or(() -> boot.ttl(cache))
                .orElse(defaultTtl);
    }

    boolean hasOwnTtl(String cache) {
        return cache(cache).ttl() != null || boot.hasOwnTtl(cache);
    }

    boolean cacheNullValues(String cache) {
        return Optional.ofNullable(cache(cache).cacheNullValues())
                .or(() -> boot.cacheNullValues(cache))
                .orElse(cacheNullValues);
    }

    boolean nearEnabled(String cache) {
        return Objects.requireNonNullElse(cache(cache).near().enabled(), nearEnabled);
    }

    /** {@return whether any cache uses the near tier, so that this node needs a lease} */
    boolean anyNearEnabled() {
        return nearEnabled || overrides.anyEnablesNear();
    }

    private static String applicationName(Binder binder, List<String> ownPackages) {
        String name =
                binder.bind("spring.application.name", String.class).orElse("").strip();
        if (!name.isEmpty()) {
            return name;
        }
        return ownPackages.isEmpty() ? "application" : ownPackages.get(0);
    }

    private static String packageName(String written) {
        Matcher matcher = PACKAGE.matcher(written.strip());
        if (!matcher.matches()) {
            throw new SettingValue("tagcache.allowed-packages", written, null)
                    .invalid(
                            "is not a package",
                            "List packages such as com.example.model. Each includes its subpackages.");
        }
        return matcher.group(1);
    }

    private static List<String> union(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }
}
