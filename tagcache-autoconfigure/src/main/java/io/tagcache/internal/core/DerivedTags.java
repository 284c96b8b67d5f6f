package io.tagcache.internal.core;

import io.tagcache.internal.core.calls.CallFactory;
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
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import io.tagcache.internal.transaction.BlockingTransactions;
import io.tagcache.internal.transaction.Transaction;
import io.tagcache.internal.transaction.TransactionHost;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where the cache meets a {@link TagSource}. Without one, it does nothing. Tags are given as users write them. */
@SuppressWarnings("UnusedVariable")
public final class DerivedTags implements HitReader.Veto {

    /** A transaction that is to evict this many tags is given only coarse ones from then on, so that it stops growing. */
    private static final int MOST_EXACT_TAGS = 20_000;

    private final NearCache near;
    private final BlockingTransactions transactions;
    private final TransactionHost host;
    private final Store store;
    private final Evictor evictor;
    private final CallFactory calls;
    private final NoticedScopes scopes;
    private volatile @Nullable TagSource source;
    private volatile String commonId = "";

    DerivedTags(
            NearCache near,
            BlockingTransactions transactions,
            TransactionHost host,
            Store store,
            Evictor evictor,
            CallFactory calls,
            NoticedScopes scopes) {
        this.store = store;
        this.evictor = evictor;
        this.calls = calls;
        this.scopes = scopes;
        this.near = near;
        this.transactions = transactions;
        this.host = host;
    }

    public void use(TagSource tags) {
        commonId = TagIds.ofTag(tags.commonTag());
        source = tags;
    }

    public @Nullable TagSource source() {
        return source;
    }

    /** Returns the collectors of the load on this thread, and of those that it is part of. */
    public List<TagSource.Reads> runningLoads() {
        Load load = Load.ofCaller();
        return load == null ? List.of() : load.collectReads(new ArrayList<>(2));
    }

    /** Returns the stamp for data that is read from now on. */
    public Stamp position() {
        return near.position();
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

    /** Tells the other nodes to evict the tags if this one dies before the intent is closed. It does not block. */
    public Intent intend(List<String> tags) {
        return host.intend(TagIds.ofTags(tags));
    }

    /**
     * Has the thread's transaction, if there is one, miss the tags and evict them. The caller keeps an intent for them.
     *
     * @param coarse gives a few tags that cover the exact ones
     */
    public void hideFromTransaction(List<String> exact, Supplier<List<String>> coarse) {
        Transaction transaction = transactions.current();
        if (transaction != null) {
            List<String> tags = tagsFor(transaction, exact, coarse);
            transaction.evictLater(TagIds.ofTags(tags), announced(tags), List.of());
        }
    }

    /** Has the thread's transaction, if there is one, evict the tags under an intent of its own. */
    public void evictAfterTransaction(List<String> exact, Supplier<List<String>> coarse) {
        Transaction transaction = transactions.current();
        if (transaction != null) {
            List<String> tags = tagsFor(transaction, exact, coarse);
            transaction.evictLater(TagIds.ofTags(tags), announced(tags));
        }
    }

    private static List<String> tagsFor(Transaction transaction, List<String> exact, Supplier<List<String>> coarse) {
        return transaction.evictionCount() < MOST_EXACT_TAGS ? exact : coarse.get();
    }

    /** Leaves an eviction and its intents to the thread's transaction if that is committing, and returns whether it is. */
    public boolean evictWithCommit(List<String> tags, List<Intent> intents) {
        Transaction transaction = transactions.known();
        return transaction != null
                && transaction.isCommitting()
                && transaction.evictLater(TagIds.ofTags(tags), announced(tags), intents);
    }

    /**
     * Evicts at once, waits for that, and closes the intents.
     *
     * @param mayLandLater whether the write was not confirmed, so that the eviction must be repeated
     */
    public void evict(List<String> tags, List<Intent> intents, boolean mayLandLater) {
        host.publish(new TransactionHost.DeferredWork(
                TagIds.ofTags(tags), announced(tags), List.of(), intents, mayLandLater));
    }

    /** A listener for evictions that writes to the database would otherwise be called without end. */
    private static List<String> announced(List<String> tags) {
        return Evictor.isInListener() ? List.of() : tags;
    }

    TagSource.@Nullable Reads beginLoad() {
        TagSource tags = source;
        return tags == null ? null : tags.beginLoad();
    }

    /**
     * Gives a load whose method has ended its derived tags.
     *
     * @param wanted false if the method has named tags only
     * @param async whether the method may have read on other threads, where its reads are not seen
     */
    public void endLoad(Load load, Computed loaded, boolean wanted, boolean async) {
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
        if (async) {
            load.collectReads(new ArrayList<>()).forEach(TagSource.Reads::addUnseen);
        }
        endLoad(
                load,
                wanted && keys.stream().anyMatch(key -> key.cache().settings().derived()));
        load.add(implied(named, TagSource::carriedWith));
    }

    void endLoad(Load load, boolean wanted) {
        TagSource.Reads reads = load.reads();
        if (reads == null) {
            return;
        }
        load.add(implied(load.collected().added(), TagSource::carriedWith));
        if (wanted) {
            Collection<String> tags = reads.tags();
            Stamp age = reads.age();
            load.add(tags);
            load.asOf(age);
            // A value that is merely fenced would still go to the callers that wait for it.
            boolean outdated = age != null && !near.notEvictedSince(commonId, TagIds.ofTags(tags), age, Set.of());
            if (outdated || !reads.isCacheable() || transactions.held().hasUnsentChanges()) {
                load.spoil();
            }
        }
    }

    @Override
    public boolean hides(Header header) {
        return false;
    }

    @Override
    public boolean trusts(Header header) {
        return true;
    }

    /** Is called just before a load's method runs, with the users' tags that are known by then. */
    public void beforeMethod(Load load, Collection<String> knownTags) {}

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
        all.addAll(implied(tags, rule));
        return all;
    }

    private List<String> implied(List<String> tags, BiFunction<TagSource, String, Collection<String>> rule) {
        TagSource from = source;
        return from == null
                ? List.of()
                : tags.stream().flatMap(tag -> rule.apply(from, tag).stream()).toList();
    }
}
