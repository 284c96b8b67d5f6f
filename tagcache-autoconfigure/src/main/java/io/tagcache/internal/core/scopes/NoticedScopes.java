package io.tagcache.internal.core.scopes;

import io.tagcache.CacheScope;
import io.tagcache.internal.store.Scope;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An application's scopes, and those that it did not declare and that the library has noticed while running. */
public final class NoticedScopes implements ApplicationScopes {

    private final ApplicationScopes declared;
    private final Map<String, ScopeSource> added = new ConcurrentHashMap<>();
    private final Map<String, ScopeSource> offered = new ConcurrentHashMap<>();
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();

    private volatile Runnable beforeLoad = () -> {};

    public NoticedScopes(ApplicationScopes declared) {
        this.declared = declared;
        offered.put(ScopedReads.HIDDEN.name(), ScopedReads.HIDDEN);
    }

    /**
     * Adds a scope to the keys of all caches from now on, unless there is one of that name.
     *
     * @param name what stands for it in keys and messages. It must be the same on every node.
     * @param scope gives its value, or {@link ScopeSource#ABSENT}
     */
    public void add(String name, CacheScope scope) {
        if (!added.containsKey(name)) {
            synchronized (this) {
                added.putIfAbsent(name, new ScopeSource(name, scope));
                watchers.forEach(Runnable::run);
            }
        }
    }

    /** Offers a scope that a method adopts as soon as one of its loads has read under it. */
    public void offer(ScopeSource source) {
        offered.putIfAbsent(source.name(), source);
    }

    /** Takes what makes sure that the reads of the offered scopes are noticed. It must be quick. */
    public void beforeEachLoad(Runnable check) {
        beforeLoad = check;
    }

    void loadBegins() {
        beforeLoad.run();
    }

    @Nullable
    ScopeSource offered(String name) {
        return offered.get(name);
    }

    boolean has(String name) {
        return added.containsKey(name) || offered.containsKey(name);
    }

    /** Runs the watcher whenever a scope has been added. */
    void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    int addedCount() {
        return added.size();
    }

    @Override
    public ScopeSource.OfCache of(String cache) {
        ScopeSource.OfCache own = declared.of(cache);
        if (added.isEmpty() || !own.scoped()) {
            return own;
        }
        List<ScopeSource> all =
                Stream.concat(own.sources().stream(), added.values().stream()).toList();
        return new ScopeSource.OfCache(true, own.constant(), all, own.complete());
    }

    @Override
    public Scope.@Nullable Part owner() {
        return declared.owner();
    }
}
