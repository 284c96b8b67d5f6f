package io.tagcache.internal.core.entries;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.UnreliableKeyException;
import io.tagcache.internal.codec.Entities;
import io.tagcache.internal.codec.key.Keys;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.HandOffs;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.evicting.Evictor;
import io.tagcache.internal.core.scopes.CacheScopes;
import io.tagcache.internal.core.scopes.NoticedScopes;
import io.tagcache.internal.near.NearEntry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.KeyAliases;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.transaction.BlockingTransactions;
import io.tagcache.internal.transaction.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One cache, as the annotations and the programmatic API both use it. No future that it gives fails because of the store. */
public final class CacheCore {

    /** What {@link #peek} returns if it has no value. */
    public static final Object MISS = new Object();

    private final String name;
    private final CacheSettings settings;
    private final EntryKey.Space keys;
    private final CacheScopes scopes;
    private final HandOffs handOffs = new HandOffs();
    private final KeyAliases aliases;
    private final CacheCounters counters;
    private final HitReader reader;
    private final CacheWriter writer;
    private final Evictor evictor;
    private final BlockingTransactions transactions;

    /** Says whether a near hit is to be verified, and so must take the long way; null if none is. */
    private final @Nullable Predicate<EntryKey> verifies;

    /** The tokens of entries whose reload was tried just now, so that a failing method is not called for each hit. */
    private final ConcurrentMap<Long, Boolean> refreshes = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMillis(500))
            .executor(Runnable::run)
            .<Long, Boolean>build()
            .asMap();

    public CacheCore(
            String name,
            CacheSettings settings,
            NoticedScopes scopes,
            CacheCounters counters,
            HitReader reader,
            CacheWriter writer,
            Evictor evictor,
            BlockingTransactions transactions,
            @Nullable Predicate<EntryKey> verifies) {
        this.name = name;
        this.settings = settings;
        this.keys = new EntryKey.Space(name);
        this.scopes = new CacheScopes(name, keys, scopes);
        this.aliases = new KeyAliases(keys);
        this.counters = counters;
        this.reader = reader;
        this.writer = writer;
        this.evictor = evictor;
        this.transactions = transactions;
        this.verifies = verifies;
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

    public HandOffs handOffs() {
        return handOffs;
    }

    public CacheCounters counters() {
        return counters;
    }

    public CacheSettings settings() {
        return settings;
    }

    public HitReader reader() {
        return reader;
    }

    public CacheWriter writer() {
        return writer;
    }

    KeyAliases aliases() {
        return aliases;
    }

    /** Fixes a key in the calling thread's scope, whatever happens to the object later, or throws {@link UnreliableKeyException}. */
    public EntryKey key(@Nullable Object key) {
        return scopes.keys(scopes.title()).key(key);
    }

    /**
     * The hot path: returns the value of a near hit, or {@link #MISS} if it takes a {@code ReadFlow} to tell. It is for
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
        Transaction transaction = transactions.known();
        NearEntry entry = reader.nearEntry(key, policy.refreshAfter(), transaction);
        if (entry == null
                || (transaction != null && transaction.readsDatabase())
                || (verifies != null && verifies.test(key))) {
            return MISS;
        }
        Object value = reader.valueOf(entry, policy);
        Entities entities = entry.entitiesIn(value);
        if (!policy.fits().test(value)
                || (entities != Entities.NONE && transactions.held().needsManaged(entities))) {
            return MISS;
        }
        Load load = CurrentLoad.ofHit(subscriber);
        if (load != null) {
            load.inherit(key, entry.keyId(), entry.header(), null);
        }
        counters.nearHits().increment();
        return value;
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
        CompletableFuture<?> evicted = evictor.evict(kind, ids, List.of(), call);
        return immediate && call.transaction() != null
                ? evicted.thenCompose(later -> evictor.evictNow(kind, ids, List.of(), Stamp.NONE, call))
                : evicted;
    }

    public boolean mayRefresh(long token) {
        return refreshes.putIfAbsent(token, true) == null;
    }
}
