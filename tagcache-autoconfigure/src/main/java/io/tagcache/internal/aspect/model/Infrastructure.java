package io.tagcache.internal.aspect.model;

import io.tagcache.TagCacheManager;
import io.tagcache.internal.aspect.expression.Expressions;
import io.tagcache.internal.aspect.expression.Mistake;
import io.tagcache.internal.core.DefaultTagCacheManager;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;

/** What annotated methods need from their application. Its beans are asked for late, never while a proxy is made. */
final class Infrastructure {

    private final ConfigurableListableBeanFactory beans;
    private final Expressions expressions;
    private final Supplier<Stream<CachedMethod>> cachedMethods;

    Infrastructure(ConfigurableListableBeanFactory beans, Supplier<Stream<CachedMethod>> cachedMethods) {
        this.cachedMethods = cachedMethods;
        this.beans = beans;
        this.expressions = new Expressions(beans);
    }

    Expressions expressions() {
        return expressions;
    }

    /** {@return the manager, once it can decode values of the type that a method declares, if any} */
    DefaultTagCacheManager managerAllowing(@Nullable ResolvableType type) {
        DefaultTagCacheManager manager = manager();
        if (type != null) {
            manager.allow(type);
        }
        return manager;
    }

    /** {@return the manager if it has been created} A call of another manager's cache must not create it before its turn. */
    @Nullable
    DefaultTagCacheManager existingManager() {
        return beans.getSingleton("tagCacheManager") instanceof DefaultTagCacheManager manager ? manager : null;
    }

    private DefaultTagCacheManager manager() {
        return beans.getBeanProvider(TagCacheManager.class).stream()
                .filter(DefaultTagCacheManager.class::isInstance)
                .map(DefaultTagCacheManager.class::cast)
                .findFirst()
                .orElseThrow(() -> new Mistake(
                        "the TagCacheManager of tagcache is not in the application context",
                        "Do not replace that bean. To turn caching off, set tagcache.enabled=false."));
    }

    /** {@return the cached methods of all beans that are known so far} */
    Stream<CachedMethod> cachedMethods() {
        return cachedMethods.get();
    }

    <T> T bean(Class<T> type) {
        return beans.getBean(type);
    }

    <T> T bean(String qualifier, Class<T> type) {
        return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, type, qualifier);
    }

    String resolvePlaceholders(String attribute, String text) {
        String resolved;
        try {
            resolved = Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), "");
        } catch (IllegalArgumentException ex) {
            resolved = text;
        }
        if (resolved.contains("${")) {
            throw new Mistake(
                    attribute + " \"" + text + "\" has a placeholder with no value",
                    "Set the property, or give a default, as in ${name:10m}.");
        }
        return resolved.strip();
    }
}
