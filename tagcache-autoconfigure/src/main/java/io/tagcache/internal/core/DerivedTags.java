package io.tagcache.internal.core;

import io.tagcache.CacheScope;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.calls.CallFactory;
import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.internal.core.entries.HitReader;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.evicting.Evictor;
import io.tagcache.internal.core.loading.Computed;
import io.tagcache.internal.core.scopes.NoticedScopes;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.near.log.Cell;
import io.tagcache.internal.near.log.LocalLog;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Receipt;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import io.tagcache.internal.transaction.BlockingTransactions;
import io.tagcache.internal.transaction.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Where the cache meets a {@link TagSource}. Without one, it does nothing. Tags are given as users write them. */
public final class DerivedTags implements HitReader.Veto {

    private final Store store;
    private final NearCache near;
    private final BlockingTransactions transactions;
    private final Evictor evictor;
    private final CallFactory calls;
    private final NoticedScopes scopes;
    private volatile @Nullable TagSource source;
    private volatile String commonId = "";
    private volatile @Nullable Doubt dirtyPool;

    DerivedTags(
            Store store,
            NearCache near,
            BlockingTransactions transactions,
            Evictor evictor,
            CallFactory calls,
            NoticedScopes scopes) {
        this.store = store;
        this.near = near;
        this.transactions = transactions;
        this.evictor = evictor;
        this.calls = calls;
        this.scopes = scopes;
    }

    public void use(TagSource tags) {
        commonId = TagIds.ofTag(tags.commonTag());
        source = tags;
    }

    public @Nullable TagSource source() {
        return source;
    }

    public void addScope(String name, CacheScope scope) {
        scopes.add(name, scope);
    }

    /** Returns the stamp for data that is read from now on. */
    public Stamp position() {
        return near.position();
    }

    /** Gives that stamp once this node knows of every eviction that has returned, or {@link Stamp#NONE} in an outage. */
    public CompletableFuture<Stamp> catchUp() {
        return store.stamp();
    }

    /** Returns a test of whether a tag may have been evicted, on any node, since this call. It is quick. */
    public BooleanSupplier watch(String tag) {
        LocalLog log = near.log();
        long changes = log.changes();
        Cell[] cells = log.watch(TagIds.ofTag(tag), List.of(), log.position());
        if (cells == null) {
            return () -> log.changes() != changes;
        }
        return () -> {
            for (Cell cell : cells) {
                if (cell.isDead()) {
                    return true;
                }
            }
            return false;
        };
    }

    /** Returns whether this node's copy of the log reaches back to the stamp, and does not show the tag after it. */
    public boolean notEvictedSince(String tag, Stamp stamp) {
        return near.log().notEvictedSince(List.of(TagIds.ofTag(tag)), stamp);
    }

    /** See {@link Store#declare}. */
    public CompletableFuture<@Nullable Set<String>> declare(Collection<String> names) {
        return store.declare(names);
    }

    /** See {@link Store#hasOlderNodes}. */
    public boolean hasOlderNodes() {
        return store.hasOlderNodes();
    }

    /** Logs a tag that no entry has, as a signal, and gives its position once every node has it. */
    public CompletableFuture<Stamp> announce(String tag) {
        return store.evict(List.of(TagIds.ofTag(tag)), Stamp.NONE).thenApply(Receipt::position);
    }

    /** Tells the other nodes to evict the tags if this one dies before the intent is closed. It does not block. */
    public Intent intend(List<String> tags) {
        return evictor.intend(TagIds.ofTags(tags));
    }

    /** Does the same with an intent that is for no one write, so that a shutdown does not wait for it. */
    public Intent intendForLong(String tag) {
        return store.intend(List.of(TagIds.ofTag(tag)));
    }

    /** Has the thread's transaction, if there is one, evict the tags under an intent of its own. */
    public void evictAfterTransaction(Supplier<List<String>> tags) {
        Transaction transaction = transactions.current();
        if (transaction != null) {
            List<String> all = tags.get();
            transaction.evictLater(TagIds.ofTags(all), announced(all));
        }
    }

    /** Leaves an eviction and its intents to the thread's transaction if that is committing, and returns whether it is. */
    public boolean evictWithCommit(List<String> tags, List<Intent> intents) {
        Transaction transaction = transactions.known();
        return transaction != null
                && transaction.isCommitting()
                && transaction.evictLater(TagIds.ofTags(tags), announced(tags), intents);
    }

    /**
     * Evicts at once, and waits for that.
     *
     * @param mayLandLater whether the write was not confirmed, so that the eviction must be repeated
     * @return whether it has reached the store
     */
    public boolean evict(List<String> tags, boolean mayLandLater) {
        return tags.isEmpty()
                || evict(tags, mayLandLater, Stamp.NONE).position().isKnown();
    }

    /** Does the same, and returns whether it is certain that no other eviction has had the rivals since the stamp. */
    public boolean evictUnrivalled(List<String> tags, boolean mayLandLater, Set<String> rivals, Stamp since) {
        Receipt receipt = evict(tags, mayLandLater, since);
        List<String> ids = TagIds.ofTags(rivals);
        return receipt.position().isKnown()
                && Collections.disjoint(receipt.contested(), ids)
                && near.notEvictedSince(commonId, ids, since, receipt.records());
    }

    private Receipt evict(List<String> tags, boolean mayLandLater, Stamp since) {
        List<String> ids = TagIds.ofTags(tags);
        if (mayLandLater) {
            evictor.repeatLater(ids);
        }
        CallContext call = calls.blocking();
        return call.await(evictor.evictNow("transaction", ids, announced(tags), since, call));
    }

    /** A listener for evictions that writes to the database would otherwise be called without end. */
    private static List<String> announced(List<String> tags) {
        return Evictor.isInListener() ? List.of() : tags;
    }

    TagSource.@Nullable Reads beginLoad() {
        TagSource tags = source;
        return tags == null ? null : tags.beginLoad();
    }

    /** Is given those of a load's named tags that are known before its method runs. */
    public void beforeMethod(Load load, Collection<String> knownTags) {
        TagSource.Reads reads = load.reads();
        Doubt dirty = dirtyPool;
        if (reads != null) {
            reads.expect(knownTags);
        } else if (dirty != null && TransactionSynchronizationManager.getCurrentTransactionIsolationLevel() == null) {
            load.doubt(dirty);
        }
    }

    /** Is told of a pool that reads uncommitted data. Without a source, any load may have used it unseen. */
    public void poolReadsUncommitted(String name) {
        dirtyPool = new Doubt(
                "It may have read data that is then rolled back, since the data source '" + name
                        + "' is set to READ UNCOMMITTED.",
                "Give that pool a stricter level, or add tagcache-jdbc, which sees who uses it. If the method does not, give it a ttl.",
                Doubt.Excuse.TTL);
    }

    /**
     * Gives a load whose method has ended its derived tags.
     *
     * @param wanted false if the method has named tags only
     */
    public void endLoad(Load load, Computed loaded, boolean wanted) {
        if (load.reads() == null) {
            return;
        }
        List<KeyInCache> keys = new ArrayList<>();
        List<String> named = new ArrayList<>();
        List<Computed.Value> values = new ArrayList<>(loaded.values());
        loaded.puts().forEach(put -> values.add(put.value()));
        for (Computed.Value value : values) {
            keys.addAll(value.storeUnder());
            named.addAll(value.tags());
        }
        boolean derives =
                wanted && keys.stream().anyMatch(key -> key.cache().settings().derived());
        endLoad(load, named, derives, keys.isEmpty() || !loaded.puts().isEmpty() ? null : keys.get(0));
    }

    /** Takes the key that the load is for, or null if it is a put. */
    void endLoad(Load load, List<String> named, boolean wanted, @Nullable KeyInCache key) {
        TagSource.Reads reads = load.reads();
        if (reads == null) {
            return;
        }
        List<String> all = new ArrayList<>(named);
        all.addAll(load.collected().added());
        TagSource.Result result = reads.end(
                all,
                wanted,
                key == null
                        ? null
                        : new TagSource.Subject(key.cache().name(), key.key().id()));
        Stamp age = result.age();
        load.add(result.tags());
        load.asOf(age);
        result.doubts().forEach(load::doubt);
        // A value that is merely fenced would still go to the callers that wait for it.
        boolean outdated = age != null && !near.notEvictedSince(commonId, TagIds.ofTags(result.tags()), age, Set.of());
        if (outdated || !result.cacheable() || (wanted && transactions.held().hasUnsentChanges())) {
            load.spoil();
        }
    }

    @Override
    public boolean hides(Header header, long now) {
        TagSource tags = source;
        return tags != null && tags.hides(header, now);
    }

    @Override
    public boolean trusts(Header header) {
        TagSource tags = source;
        return tags == null || tags.trusts(header);
    }

    /** Returns whether the thread has made changes that no SQL has shown yet, and that the entry may depend on. */
    boolean mayBeChanged(Header header) {
        return source != null
                && header.tags().contains(commonId)
                && transactions.held().hasUnsentChanges();
    }

    /** Returns a user's tags for an entry, and those that go with them. */
    List<String> forEntry(List<String> tags) {
        return source == null ? tags : List.copyOf(withImplied(tags, TagSource::carriedWith));
    }

    /** Returns a user's tags to evict, and those that go with them. */
    Set<String> forEviction(List<String> tags) {
        return withImplied(tags, TagSource::evictedWith);
    }

    private Set<String> withImplied(List<String> tags, BiFunction<TagSource, String, Collection<String>> rule) {
        Set<String> all = new LinkedHashSet<>(tags);
        TagSource from = source;
        if (from != null) {
            tags.forEach(tag -> all.addAll(rule.apply(from, tag)));
        }
        return all;
    }
}
