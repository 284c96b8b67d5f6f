package io.tagcache.internal.core.scopes;

import io.tagcache.internal.store.Scope;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * The {@linkplain NoticedScopes#offer offered scopes}, such as the user, that one method has turned out to read.
 *
 * <p>Each node learns this for itself, and forgets it at a restart. That is safe, because a value whose load read under a
 * scope is never stored without it. A node that has yet to learn finds nothing under the shorter key, and runs the method.
 */
public final class AdoptedScopes {

    private static final Log logger = LogFactory.getLog(AdoptedScopes.class);

    private final String method;
    private final CopyOnWriteArrayList<ScopeSource> sources = new CopyOnWriteArrayList<>();

    /** Takes the method's name, for messages. */
    public AdoptedScopes(String method) {
        this.method = method;
    }

    /** Adopts the scope of that name, and returns whether it is one that is offered to the cache. */
    public boolean adopt(String name, CacheScopes cache) {
        ScopeSource source = cache.offered(name);
        if (source == null) {
            return false;
        }
        cache.markMixed();
        if (sources.addIfAbsent(source) && !source.equals(ScopedReads.HIDDEN)) {
            logger.info(method + " depends on " + name + ", so its results are kept for each user. If they are the"
                    + " same for everyone, give it scoped = false.");
        }
        return true;
    }

    public boolean isEmpty() {
        return sources.isEmpty();
    }

    public boolean has(String name) {
        return sources.stream().anyMatch(source -> source.name().equals(name));
    }

    /** Adds the calling thread's values. */
    public Scope addTo(Scope scope) {
        Scope all = scope;
        for (int i = 0; i < sources.size(); i++) {
            all = sources.get(i).addTo(all);
        }
        return all;
    }
}
