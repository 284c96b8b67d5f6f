package io.tagcache.jdbc.internal.link;

import io.tagcache.CacheScope;
import io.tagcache.internal.core.DerivedTags;
import io.tagcache.internal.core.scopes.ScopeSource;
import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.rules.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way to the cache manager, which may not exist yet when the first statements run, as a migration's do. */
public final class CacheLink {

    private final Thread starting = Thread.currentThread();
    private final List<Consumer<DerivedTags>> waiting = new ArrayList<>();
    private final AtomicLong ownSchemaChanges = new AtomicLong();
    private @Nullable Runnable createManager;
    private boolean owesEverything;
    private volatile @Nullable DerivedTags cache;

    /** Takes an action that tries to create the manager. It is run once, and only on this thread. */
    public CacheLink(Runnable createManager) {
        this.createManager = createManager;
    }

    /** Is given the manager's side of the link, and does what has waited for it. */
    public void connect(DerivedTags to) {
        List<Consumer<DerivedTags>> late;
        synchronized (this) {
            cache = to;
            late = List.copyOf(waiting);
            waiting.clear();
        }
        late.forEach(action -> action.accept(to));
    }

    /** Returns null if there is no manager yet. */
    public @Nullable DerivedTags get() {
        return cache;
    }

    /** Has the manager created early, so that a write is evicted even if the application then fails to start. */
    public void require() {
        if (cache == null && Thread.currentThread().equals(starting) && createManager != null) {
            Runnable attempt = createManager;
            createManager = null;
            attempt.run();
        }
    }

    private void whenConnected(Consumer<DerivedTags> action) {
        DerivedTags known;
        synchronized (this) {
            known = cache;
            if (known == null) {
                waiting.add(action);
                return;
            }
        }
        action.accept(known);
    }

    /** Returns the stamp for data that is read from now on. */
    public Stamp position() {
        DerivedTags known = cache;
        return known == null ? Stamp.NONE : known.position();
    }

    public void addScope(String name, CacheScope scope) {
        whenConnected(manager -> manager.addScope(name, scope));
    }

    /** Adds a scope whose value must not be shown in keys. A caller for which it gives null is in none. */
    public void addSecretScope(String name, Supplier<@Nullable String> scope) {
        whenConnected(manager -> manager.addScope(name, () -> {
            String value = scope.get();
            return value == null ? ScopeSource.ABSENT : Secrets.digest(value);
        }));
    }

    /** Returns a quick test of whether any node may have run DDL since this call. */
    public BooleanSupplier untilSchemaChanges() {
        long own = ownSchemaChanges.get();
        DerivedTags known = cache;
        BooleanSupplier logged = known == null ? () -> cache != null : known.watch(Tags.SCHEMA);
        return () -> ownSchemaChanges.get() != own || logged.getAsBoolean();
    }

    /** Outdates this node's metadata. The log says the same, but not while Redis is away. */
    public void schemaChanged() {
        ownSchemaChanges.incrementAndGet();
    }

    /** Evicts all derived tags and all metadata after changes that were made unseen, now or once there is a manager. */
    public void evictEverything() {
        require();
        schemaChanged();
        synchronized (this) {
            if (cache == null && owesEverything) {
                return;
            }
            owesEverything = cache == null;
        }
        whenConnected(manager -> manager.evict(List.of(Tags.SCHEMA, Tags.ALL), false));
    }
}
