package io.tagcache.internal.integration.sessions;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.internal.codec.Entities;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.internal.integration.Proxies;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.transaction.HeldData;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaVendorAdapter;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * The persistence contexts that are open on the calling thread. One gives the entities that it holds to every query, so
 * under open-in-view or {@code SUPPORTS} a load may read data as old as the context.
 */
public final class PersistenceContexts implements HeldData {

    private static final boolean HIBERNATE =
            ClassUtils.isPresent("org.hibernate.Session", PersistenceContexts.class.getClassLoader());

    private final Map<Object, Stamp> openedAt = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<Object, Stamp>build()
            .asMap();
    private volatile @Nullable DefaultTagCacheManager caches;

    public void reportTo(DefaultTagCacheManager manager) {
        caches = manager;
        manager.consult(this);
    }

    /**
     * Learns when the factory opens a context. Its initializer is the application's and has no getter, so the hook is its
     * vendor adapter, which is also given each new entity manager.
     */
    public void follow(AbstractEntityManagerFactoryBean factory) {
        JpaVendorAdapter none = () -> Objects.requireNonNull(factory.getPersistenceProvider());
        Object adapter = Proxies.around(Objects.requireNonNullElse(factory.getJpaVendorAdapter(), none), call -> {
            if (call.getMethod().getName().equals("postProcessEntityManager")
                    && call.getArguments()[0] instanceof EntityManager entities) {
                opened(entities);
            }
            return call.proceed();
        });
        factory.setJpaVendorAdapter((JpaVendorAdapter) adapter);
    }

    private void opened(EntityManager entities) {
        DefaultTagCacheManager manager = caches;
        if (manager != null) {
            openedAt.put(entities.getDelegate(), manager.position());
            TagSource source = manager.derivedTags().source();
            if (HIBERNATE && source != null) {
                HibernateSessions.onSharedCacheHit(entities.getDelegate(), source::readUnseen);
            }
        }
    }

    @Override
    public @Nullable Stamp age() {
        Stamp oldest = null;
        for (Object context : onThisThread()) {
            if (!(HIBERNATE && HibernateSessions.isEmpty(context))) {
                Stamp opened = openedAt.getOrDefault(context, Stamp.NONE);
                oldest = oldest == null ? opened : oldest.min(opened);
            }
        }
        return oldest;
    }

    @Override
    public boolean hasUnsavedChanges() {
        List<Object> contexts = HIBERNATE ? onThisThread() : List.of();
        return !contexts.isEmpty() && contexts.stream().anyMatch(HibernateSessions::hasUnsavedChanges);
    }

    @Override
    public boolean hasUnsentChanges() {
        return HIBERNATE && savesChanges() && onThisThread().stream().anyMatch(HibernateSessions::hasUnsentChanges);
    }

    /** A transaction, or a scope with synchronization and none, opens its persistence context only when that is first used. */
    @Override
    public boolean needsManaged(Entities entities) {
        return switch (entities) {
            case NONE -> false;
            case LOADED -> savesChanges();
            case UNLOADED ->
                savesChanges()
                        || TransactionSynchronizationManager.isSynchronizationActive()
                        || !onThisThread().isEmpty();
        };
    }

    private static boolean savesChanges() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    }

    /** Returns the provider's own objects, which are the same through every proxy. */
    private static List<Object> onThisThread() {
        List<Object> contexts = new ArrayList<>();
        for (Object resource :
                TransactionSynchronizationManager.getResourceMap().values()) {
            if (resource instanceof EntityManagerHolder holder) {
                try {
                    contexts.add(holder.getEntityManager().getDelegate());
                } catch (IllegalStateException closedOrAbsent) {
                    // It holds no entities. Since Spring 7.1, a holder may have only a stateless agent.
                }
            }
        }
        return contexts;
    }
}
