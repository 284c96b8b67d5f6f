package io.tagcache.internal.core.scopes;

import io.tagcache.CacheScope;
import io.tagcache.internal.store.Scope;
import java.util.List;

/** One of the application's scopes, such as a {@link CacheScope} bean. */
public final class ScopeSource {

    /** What a source gives if it adds nothing to the key for this caller. */
    public static final Object ABSENT = new Object();

    private final String name;
    private final CacheScope source;

    /** Whether this thread is asking the source, which may itself call a cached method to find the tenant. */
    @SuppressWarnings("ThreadLocalUsage") // Another source must still be asked in that call.
    private final ThreadLocal<boolean[]> asking = ThreadLocal.withInitial(() -> new boolean[1]);

    /** Takes the name that the scope has in keys and messages. */
    public ScopeSource(String name, CacheScope source) {
        this.name = name;
        this.source = source;
    }

    public String name() {
        return name;
    }

    Scope addTo(Scope scope) {
        boolean[] busy = asking.get();
        if (busy[0]) {
            return scope;
        }
        busy[0] = true;
        try {
            Object value = source.current();
            return value == ABSENT ? scope : scope.with(Scope.Part.of(name, value));
        } catch (RuntimeException e) {
            return scope.with(
                    Scope.Part.unknown(name, "failed with " + e.getClass().getName()));
        } finally {
            busy[0] = false;
        }
    }

    /**
     * The scopes of one cache.
     *
     * @param scoped false if the cache has one entry for all callers
     * @param constant what sets the cache's entries apart from those of other deployments
     * @param sources what sets callers apart
     * @param complete false while beans that may bring more sources have yet to be created
     */
    public record OfCache(boolean scoped, Scope constant, List<ScopeSource> sources, boolean complete) {}
}
