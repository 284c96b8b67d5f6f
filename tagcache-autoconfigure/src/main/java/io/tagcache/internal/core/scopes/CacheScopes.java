package io.tagcache.internal.core.scopes;

import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Scope;
import io.tagcache.internal.store.TagIds;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * How one cache keeps its callers apart. Scopes separate reads, and evictions cross them: an entry in a scope has its
 * unscoped key as a tag, so a wrong guess about who shares data costs misses and never staleness.
 */
public final class CacheScopes {

    private static final Log logger = LogFactory.getLog(CacheScopes.class);

    private final String title;

    private final String cache;
    private final EntryKey.Space unscoped;
    private final NoticedScopes application;
    private final AdoptedScopes ofLoaders;
    private final Set<List<Object>> warned = ConcurrentHashMap.newKeySet();
    private volatile ScopeSource.@Nullable OfCache settings;
    private volatile Scope.@Nullable Part owner;
    private volatile boolean mixed;

    /** The keys of all callers, once it is known that the cache has no source. */
    private volatile EntryKey.@Nullable Space common;

    public CacheScopes(String cache, EntryKey.Space unscoped, NoticedScopes application) {
        this.cache = cache;
        this.title = "cache '" + TagIds.escape(cache) + "'";
        this.unscoped = unscoped;
        this.application = application;
        this.ofLoaders = new AdoptedScopes("A loader of " + title);
        application.watch(this::forget);
    }

    /** Returns what stands for the cache in messages. */
    public String title() {
        return title;
    }

    /** Returns the keys of the calling thread's scope, for the method of that name. */
    public EntryKey.Space keys(String reader) {
        EntryKey.Space known = common;
        return known != null ? known : unscoped.in(current(reader));
    }

    /** Returns the calling thread's keys for the programmatic calls that have a loader. */
    public EntryKey.Space keysOfLoaders() {
        return ofLoaders.isEmpty() ? keys(title) : unscoped.in(ofLoaders.addTo(current(title)));
    }

    /** Makes the scope of that name part of the keys of all programmatic loaders, and returns whether it could. */
    public boolean adoptForLoaders(String name) {
        return ofLoaders.adopt(name, this);
    }

    public EntryKey.Space keys(Scope scope) {
        return unscoped.in(scope);
    }

    /** Reads the calling thread's scope, for the method of that name. */
    public Scope current(String reader) {
        ScopeSource.OfCache known = settings();
        Scope scope = shared(known).readBy(reader);
        List<ScopeSource> sources = known.sources();
        for (int i = 0; i < sources.size(); i++) {
            scope = sources.get(i).addTo(scope);
        }
        return scope;
    }

    /** Returns the scope of entries that are for all callers. */
    public Scope shared() {
        return shared(settings());
    }

    private Scope shared(ScopeSource.OfCache known) {
        Scope.Part part = owner;
        return part == null ? known.constant() : known.constant().withConstant(part);
    }

    /** Returns false if the cache is configured to have one entry for all callers. */
    public boolean isEnabled() {
        return settings().scoped();
    }

    /** Returns whether callers may be in different scopes. */
    public boolean varies() {
        return !settings().sources().isEmpty();
    }

    /** Keeps the entries from other applications under the same key prefix, which may have a cache of the same name. */
    public synchronized void belongToApplication() {
        owner = application.owner();
        forget();
    }

    private synchronized void forget() {
        settings = null;
        common = null;
    }

    /** Notes that a method scopes its keys in another way than {@code Cache} does. */
    public void markMixed() {
        mixed = true;
    }

    /** Returns whether a put of the key must evict it in all scopes, since its caller may read it under another one. */
    public boolean putCrossesScopes(EntryKey key) {
        return mixed || key.scope().varying().isEmpty();
    }

    public void loadBegins() {
        application.loadBegins();
    }

    @Nullable
    ScopeSource offered(String name) {
        return isEnabled() ? application.offered(name) : null;
    }

    /** Returns a key's scope with the parts that a load has read under, as far as its method adopts them. */
    public Scope widen(Scope scope, ScopedReads reads, Predicate<String> adopt) {
        return reads.widen(scope, name -> offered(name) != null, adopt);
    }

    /** Returns the reads that count even for a result with {@code scoped = false}: those of entries in declared scopes. */
    public ScopedReads withoutNoticed(ScopedReads reads) {
        return reads.withoutNoticed(application::has);
    }

    /** Logs why a result is not cached, once for each method and kind of problem. */
    public void warn(String method, Object kind, String problem) {
        if (warned.add(List.of(method, kind))) {
            logger.warn(method + " has a result that is not cached (logged once). " + problem);
        }
    }

    private ScopeSource.OfCache settings() {
        ScopeSource.OfCache known = settings;
        if (known == null) {
            int added = application.addedCount();
            known = application.of(cache);
            if (known.complete()) {
                remember(known, added);
            }
        }
        return known;
    }

    private synchronized void remember(ScopeSource.OfCache known, int added) {
        if (added == application.addedCount()) {
            settings = known;
            common = known.sources().isEmpty() ? unscoped.in(shared(known)) : null;
        }
    }
}
