package io.tagcache.internal.integration.sessions;

import io.tagcache.internal.core.scopes.ScopeSource;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * The tenant resolvers of the application's session factories. Each factory is asked for its own, since a resolver may be a
 * bean, a class in a property, or an object that a customizer sets.
 */
public final class HibernateTenants {

    private final ConfigurableApplicationContext context;
    private final List<String> factories;
    private final Map<String, Optional<ScopeSource>> sources = new ConcurrentHashMap<>();

    /** Takes a function that lists the beans of a type without creating them. */
    public HibernateTenants(ConfigurableApplicationContext context, Function<Class<?>, List<String>> namesOf) {
        this.context = context;
        this.factories = namesOf.apply(EntityManagerFactory.class);
    }

    /** Adds the scopes, and returns false if a factory has yet to be created. */
    public boolean addTo(List<ScopeSource> into) {
        boolean complete = true;
        for (String name : factories) {
            // A cached call during start-up, as from a migration, must not create the factory before its turn.
            if (context.isRunning() || !context.containsLocalBean(name) || isCreated(name)) {
                EntityManagerFactory factory = context.getBean(name, EntityManagerFactory.class);
                sources.computeIfAbsent(name, unused -> sourceOf(name, factory)).ifPresent(into::add);
            } else {
                complete = false;
            }
        }
        return complete;
    }

    private boolean isCreated(String name) {
        return context.getBeanFactory().containsSingleton(name);
    }

    private static Optional<ScopeSource> sourceOf(String name, EntityManagerFactory factory) {
        try {
            return Optional.ofNullable(factory.unwrap(SessionFactoryImplementor.class))
                    .map(SessionFactoryImplementor::getCurrentTenantIdentifierResolver)
                    .map(resolver -> new ScopeSource("tenant of " + name, () -> tenantOf(resolver)));
        } catch (PersistenceException anotherProvider) {
            return Optional.empty();
        }
    }

    /** A resolver may throw where there is no tenant. Such a caller can open no session, but may use the cache. */
    private static @Nullable Object tenantOf(CurrentTenantIdentifierResolver<?> resolver) {
        try {
            return resolver.resolveCurrentTenantIdentifier();
        } catch (RuntimeException noTenant) {
            return null;
        }
    }
}
