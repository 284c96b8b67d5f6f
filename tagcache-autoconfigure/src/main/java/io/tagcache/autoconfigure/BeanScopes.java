package io.tagcache.autoconfigure;

import io.tagcache.CacheScope;
import io.tagcache.internal.core.scopes.ApplicationScopes;
import io.tagcache.internal.core.scopes.ScopeSource;
import io.tagcache.internal.integration.sessions.HibernateTenants;
import io.tagcache.internal.store.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.BeanCurrentlyInCreationException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** Finds the application's scopes: its {@link CacheScope} beans, Hibernate's tenant, and its {@code RedisCacheConfiguration}. */
final class BeanScopes implements ApplicationScopes {

    private static final boolean HIBERNATE =
            ClassUtils.isPresent("org.hibernate.Session", BeanScopes.class.getClassLoader());

    private final ResolvedSettings settings;
    private final List<ScopeSource> declared;
    private final @Nullable HibernateTenants hibernate;

    BeanScopes(ResolvedSettings settings, ConfigurableApplicationContext context) {
        this.settings = settings;
        // Each has the name of the SpEL that reads it, so that a key or tag with that SpEL counts as the same scope.
        this.declared = namesOf(CacheScope.class, context).stream()
                .map(name -> new ScopeSource("@" + name + ".current()", new LazyBean(context, name)))
                .toList();
        this.hibernate = HIBERNATE ? new HibernateTenants(context, type -> namesOf(type, context)) : null;
    }

    /** Lists beans without creating them, since a scope's bean may need the cache. */
    private static List<String> namesOf(Class<?> type, ConfigurableApplicationContext context) {
        return Stream.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, type, true, false))
                .filter(name -> !ScopedProxyUtils.isScopedTarget(name))
                .toList();
    }

    @Override
    public ScopeSource.OfCache of(String cache) {
        RedisKeyScopes keys = settings.keyScopes(cache);
        if (!settings.cache(cache).scoped()) {
            return new ScopeSource.OfCache(false, keys.constant(), List.of(), true);
        }
        List<ScopeSource> sources = new ArrayList<>(declared);
        sources.addAll(keys.sources());
        boolean complete = hibernate == null || hibernate.addTo(sources);
        return new ScopeSource.OfCache(true, keys.constant(), List.copyOf(sources), complete);
    }

    @Override
    public Scope.@Nullable Part owner() {
        String name = settings.applicationName();
        String prefix = settings.keyPrefix();
        return settings.hasDefaultKeyPrefix() || prefix.equals(name) || prefix.endsWith(":" + name)
                ? null
                : Scope.Part.of("application", name);
    }

    private static final class LazyBean implements CacheScope {

        private final BeanFactory beans;
        private final String name;
        private volatile @Nullable CacheScope singleton;

        LazyBean(BeanFactory beans, String name) {
            this.beans = beans;
            this.name = name;
        }

        @Override
        public @Nullable Object current() {
            CacheScope scope = singleton;
            if (scope == null) {
                try {
                    scope = beans.getBean(name, CacheScope.class);
                } catch (BeanCreationException ex) {
                    if (ex.contains(BeanCurrentlyInCreationException.class)) {
                        // The call comes from the initialization of the scope's bean, or of one that it needs.
                        return null;
                    }
                    throw ex;
                }
                singleton = beans.isSingleton(name) ? scope : null;
            }
            return scope.current();
        }
    }
}
