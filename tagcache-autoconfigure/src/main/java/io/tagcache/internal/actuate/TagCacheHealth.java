package io.tagcache.internal.actuate;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.dependencies.TagSource;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.core.io.ResourceLoader;
import org.springframework.util.ClassUtils;

/**
 * Makes the health indicator. Boot 4 moved the health classes and kept their methods, so it finds them by name.
 *
 * <p>An outage, or a fault of a journal, is {@code DEGRADED}. Boot leaves a status that it does not know out of the application's health.
 *
 * @param <T> this Boot version's {@code HealthIndicator}
 */
public final class TagCacheHealth<T> implements FactoryBean<T> {

    private final DefaultTagCacheManager manager;
    private final Class<T> indicator;

    @SuppressWarnings("unchecked")
    public TagCacheHealth(DefaultTagCacheManager manager, ResourceLoader resources) {
        this.manager = manager;
        this.indicator = (Class<T>) indicatorType(resources.getClassLoader()).orElseThrow();
    }

    /** Returns this Boot version's {@code HealthIndicator}, if the application has it. */
    public static Optional<Class<?>> indicatorType(@Nullable ClassLoader classLoader) {
        return Stream.of(
                        "org.springframework.boot.health.contributor.HealthIndicator",
                        "org.springframework.boot.actuate.health.HealthIndicator")
                .filter(name -> ClassUtils.isPresent(name, classLoader))
                .findFirst()
                .map(name -> ClassUtils.resolveClassName(name, classLoader));
    }

    @Override
    public Class<?> getObjectType() {
        return indicator;
    }

    @Override
    public T getObject() throws ReflectiveOperationException {
        Class<?> health = indicator.getMethod("health").getReturnType();
        Callable<Object> check = () -> check(health);
        return MethodHandleProxies.asInterfaceInstance(
                indicator,
                MethodHandles.publicLookup()
                        .findVirtual(Callable.class, "call", MethodType.methodType(Object.class))
                        .bindTo(check));
    }

    /** Does {@code Health.status(state).withDetails(details).build()}. */
    private Object check(Class<?> health) throws ReflectiveOperationException {
        Overview.Connection connection = Overview.Connection.of(manager.store().status());
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("store", connection.kind());
        if (connection.outage() != null) {
            details.put("outage", connection.outage());
        }
        details.put("undeliveredEvictions", connection.undeliveredEvictions());
        TagSource source = manager.derivedTags().source();
        List<String> problems = source == null ? List.of() : source.problems();
        if (!problems.isEmpty()) {
            details.put("journal", problems);
        }
        String state = problems.isEmpty() ? connection.state() : "DEGRADED";
        Object builder = health.getMethod("status", String.class).invoke(null, state);
        builder.getClass().getMethod("withDetails", Map.class).invoke(builder, details);
        return builder.getClass().getMethod("build").invoke(builder);
    }
}
