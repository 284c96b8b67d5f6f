package io.tagcache.internal.core;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.UnreliableKeyException;
import io.tagcache.internal.codec.Entities;
import io.tagcache.internal.codec.key.Keys;
import io.tagcache.internal.near.NearEntry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.KeyAliases;
import io.tagcache.internal.store.Stamp;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;

/** One cache, as the annotations and the programmatic API both use it. No future that it gives fails because of the store. */
public final class CacheCore {

    /** What {@link #peek} returns if it has no value. */
    public static final Object MISS = new Object();

    final Engine engine;

    final boolean usesNear;
    final boolean copiesNear;
    final boolean derives;
    final boolean verified;
    final CacheCounters counters = new CacheCounters();
    final ConcurrentMap<EntryKey, InFlightLoad> loads = new ConcurrentHashMap<>();
    final AtomicReferenceArray<@Nullable SharedRead> reads = new AtomicReferenceArray<>(SharedRead.PLACES);
    final EntryReader reader;
    final EntryWriter writer;
    final CacheScopes scopes;
    final KeyAliases aliases;

    private final String name;
    private final EntryKey.Space keys;
    private final boolean allowsNull;
    private final @Nullable Verifier verifier;
    private final BiFunction<Object, @Nullable Object, Duration> ttl;

    /** The tokens of entries whose reload was tried just now, so that a failing method is not called for each hit. */
    private final ConcurrentMap<Long, Boolean> refreshes = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMillis(500))
            .executor(Runnable::run)
            .<Long, Boolean>build()
            .asMap();

    CacheCore(String name, Engine engine) {
        CoreSettings.OfCache settings = engine.settings.caches().apply(name);
        this.name = name;
        this.engine = engine;
        this.keys = new EntryKey.Space(name);
        this.scopes = new CacheScopes(name, keys, engine.hooks.scopes());
        this.aliases = new KeyAliases(keys);
        this.ttl = settings.ttl();
        this.allowsNull = settings.cacheNullValues();
        this.verified = settings.verified();
        this.verifier = engine.verifier;
        this.derives = settings.derived();
        this.copiesNear = settings.near() && engine.store.isRemote();
        this.usesNear = copiesNear || !engine.store.isRemote();
        this.reader = new EntryReader(this);
        this.writer = new EntryWriter(this);
    }

    public String name() {
        return name;
    }

    /** Returns the id of the tag that all the cache's entries have. */
    public String id() {
        return keys.id();
    }

    /** Returns the id of the key with this {@linkplain Keys#text text}. */
    public String idOf(String keyText) {
        return keys.idOf(keyText);
    }

    public CacheScopes scopes() {
        return scopes;
    }

    public CacheCounters counters() {
        return counters;
    }

    /** Returns the time to live, in nanoseconds, of an entry that has none of its own. */
    long ttlOf(CacheKey key, @Nullable Object value) {
        return EntryPolicy.nanos(ttl.apply(Objects.requireNonNullElse(key.given(), SimpleKey.EMPTY), value));
    }

    boolean allowsNull() {
        return allowsNull;
    }

    /** Fixes a key in the calling thread's scope, whatever happens to the object later, or throws {@link UnreliableKeyException}. */
    public EntryKey key(@Nullable Object key) {
        return scopes.keys(scopes.title).key(key);
    }

    /**
     * The hot path: returns the value of a near hit, or {@link #MISS} if it takes a {@link LoadFlow} to tell. It is for
     * callers whose load and transaction are on the thread, which reactive ones' are not.
     */
    public @Nullable Object peek(EntryKey key, EntryPolicy policy) {
        return nearHit(key, policy, false);
    }

    /** Does the same for a subscriber whose context has neither a load nor a transaction. */
    public @Nullable Object peekForSubscriber(EntryKey key, EntryPolicy policy) {
        return nearHit(key, policy, true);
    }

    private @Nullable Object nearHit(EntryKey key, EntryPolicy policy, boolean subscriber) {
        NearEntry entry = reader.nearEntry(key, policy.refreshAfter(), engine.transactions.known());
        if (entry == null || (verifier != null && verifier.diverts(key))) {
            return MISS;
        }
        Object value = entry.value();
        Entities entities = entry.entitiesIn(value);
        if (!policy.fits().test(value)
                || (entities != Entities.NONE && engine.transactions.held().needsManaged(entities))) {
            return MISS;
        }
        Load load = subscriber ? Load.ofSubscriber() : Load.ofCaller();
        if (load != null) {
            load.inherit(entry.keyId(), entry.header().tags(), null);
            load.dependOn(key.scope());
        }
        counters.nearHits().increment();
        return value;
    }

    /** Returns whether a read of this key is quicker if its request has the tags. If not, only its loader needs them. */
    public boolean readsWithTags(EntryKey key) {
        return engine.store.usesKnownTags(key);
    }

    /**
     * Evicts a key in every scope, and those that {@linkplain KeyAliases are printed like it}, or throws
     * {@link UnreliableKeyException}.
     *
     * @param immediate whether to evict now, as well as when the caller's transaction commits
     */
    public CompletableFuture<?> evict(Object key, boolean immediate, CallContext call) {
        return evict("key", idsToEvict(key), immediate, call);
    }

    /** Returns the ids that evicting or overwriting a key evicts, or throws {@link UnreliableKeyException}. */
    public List<String> idsToEvict(Object key) {
        return aliases.evictedBy(key);
    }

    /** Evicts a key that was fixed earlier, and no other. */
    CompletableFuture<?> evictExactly(EntryKey key, boolean immediate, CallContext call) {
        return evict("key", List.of(key.id()), immediate, call);
    }

    public CompletableFuture<?> clear(boolean immediate, CallContext call) {
        return evict("cache", List.of(id()), immediate, call);
    }

    private CompletableFuture<?> evict(String kind, List<String> ids, boolean immediate, CallContext call) {
        counters.evictions().increment();
        CompletableFuture<?> evicted = engine.evictor.evict(kind, ids, List.of(), call);
        return immediate && call.transaction != null
                ? evicted.thenCompose(later -> engine.evictor.evictNow(kind, ids, List.of(), Stamp.NONE, call))
                : evicted;
    }

    boolean mayRefresh(long token) {
        return refreshes.putIfAbsent(token, true) == null;
    }
}
