package io.tagcache.jdbc.internal.tags;

import io.tagcache.internal.core.DerivedTags;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The way to the cache manager, which may not exist yet when the first statements run, as a migration's do. */
public final class CacheLink {

    private final Thread starting = Thread.currentThread();
    private final Set<String> owed = new LinkedHashSet<>();
    private @Nullable Runnable createManager;
    private volatile @Nullable DerivedTags cache;

    /** Takes an action that tries to create the manager. It is run once, and only on this thread. */
    public CacheLink(Runnable createManager) {
        this.createManager = createManager;
    }

    /** Is given the manager's side of the link, and evicts what was written before. */
    void connect(DerivedTags to) {
        List<String> late;
        synchronized (this) {
            cache = to;
            late = List.copyOf(owed);
            owed.clear();
        }
        if (!late.isEmpty()) {
            to.evict(late, List.of(), false);
        }
    }

    /** Returns null if there is no manager yet. */
    @Nullable
    DerivedTags get() {
        return cache;
    }

    /** Has the manager created early, so that a write is evicted even if the application then fails to start. */
    void require() {
        if (cache == null && Thread.currentThread().equals(starting) && createManager != null) {
            Runnable attempt = createManager;
            createManager = null;
            attempt.run();
        }
    }

    /** Returns the manager's side of the link, or else null, and then keeps the tags until there is one. */
    @Nullable
    DerivedTags getOrOwe(List<String> tags) {
        if (cache == null) {
            synchronized (this) {
                if (cache == null) {
                    owed.addAll(tags);
                    return null;
                }
            }
        }
        return cache;
    }
}
