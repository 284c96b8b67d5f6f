package io.tagcache.internal.core;

import io.tagcache.TagCacheManager;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.calls.CallFactory;
import io.tagcache.internal.core.calls.Callers;
import io.tagcache.internal.core.calls.WorkerThreads;
import io.tagcache.internal.core.entries.AtomicWrites;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.CacheCounters;
import io.tagcache.internal.core.entries.CacheSettings;
import io.tagcache.internal.core.entries.CacheWriter;
import io.tagcache.internal.core.entries.CommitPublisher;
import io.tagcache.internal.core.entries.HitReader;
import io.tagcache.internal.core.entries.Overwrites;
import io.tagcache.internal.core.evicting.Evictor;
import io.tagcache.internal.core.loading.ReadFlow;
import io.tagcache.internal.core.loading.ReadFlows;
import io.tagcache.internal.core.loading.ReadRequest;
import io.tagcache.internal.core.loading.ReadResult;
import io.tagcache.internal.core.scopes.NoticedScopes;
import io.tagcache.internal.core.verification.Verifier;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.Background;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import io.tagcache.internal.transaction.BlockingTransactions;
import io.tagcache.internal.transaction.HeldData;
import io.tagcache.internal.transaction.ReactiveTransactions;
import io.tagcache.internal.transaction.TransactionHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;

/** The manager, and the way into the core for the layers above it. It owns the store, and closes it. */
public final class DefaultTagCacheManager implements TagCacheManager, AutoCloseable {

    private static final Duration PURGE_PAUSE = Duration.ofSeconds(5);
    private static final Duration STALL_CHECK_PAUSE = Duration.ofMillis(100);

    private final Store store;
    private final NearCache near;
    private final Values values;
    private final CoreSettings settings;
    private final NoticedScopes scopes;
    private final WorkerThreads threads = new WorkerThreads();
    private final Evictor evictor;
    private final BlockingTransactions transactions;
    private final ReactiveTransactions reactiveTransactions;
    private final Callers callers;
    private final DerivedTags derived;
    private final Overwrites overwrites;
    private final ReadFlows flows;

    /** Null unless hits are verified. */
    private final @Nullable Verifier verifier;

    private final Map<String, DefaultTagCache> caches = new ConcurrentHashMap<>();
    private final List<Consumer<DefaultTagCache>> watchers = new ArrayList<>();
    private final Object lifecycle = new Object();

    /** Null while the manager is stopped. */
    private @Nullable Background housekeeper;

    public DefaultTagCacheManager(
            Store store, NearCache near, Values values, CoreSettings settings, ApplicationHooks hooks) {
        this.store = store;
        this.near = near;
        this.values = values;
        this.settings = settings;
        this.scopes = new NoticedScopes(hooks.scopes());
        CoreSettings.Verify verify = settings.verify();
        boolean verifies = verify.rate() > 0;
        CallFactory calls = new CallFactory(
                threads, hooks.observations(), hooks.inCallersContext(), verifies ? near::position : () -> Stamp.NONE);
        this.evictor = new Evictor(store, settings.replicaLag(), hooks.events(), verifies);
        TransactionHost host = new CommitPublisher(
                store,
                near,
                evictor,
                calls,
                name -> getCache(name).core(),
                header -> derivedTags().mayBeChanged(header));
        this.transactions = new BlockingTransactions(host);
        this.reactiveTransactions = new ReactiveTransactions(host);
        this.callers = new Callers(calls, transactions, reactiveTransactions);
        this.derived = new DerivedTags(store, near, transactions, evictor, calls, scopes);
        this.overwrites = new Overwrites(store, near, evictor);
        this.flows = new ReadFlows(
                store,
                near,
                overwrites,
                settings.lockWait(),
                hooks.httpStatus(),
                derived::beginLoad,
                settings.maxTags());
        this.verifier = verifies
                ? new Verifier(
                        verify.rate(), verify.fails(), settings.replicaLag(), flows, store, near, values, evictor)
                : null;
        settings.cacheNames().forEach(this::create);
        start();
    }

    @Override
    public DefaultTagCache getCache(String name) {
        DefaultTagCache cache = caches.get(name);
        return cache != null ? cache : create(name);
    }

    private synchronized DefaultTagCache create(String name) {
        DefaultTagCache cache = caches.get(name);
        if (cache == null) {
            cache = assemble(name);
            caches.put(name, cache);
            for (Consumer<DefaultTagCache> watcher : watchers) {
                watcher.accept(cache);
            }
        }
        return cache;
    }

    private DefaultTagCache assemble(String name) {
        CacheSettings own = settings.caches().apply(name);
        CacheCounters counters = new CacheCounters();
        HitReader reader = new HitReader(name, own, store.isRemote(), near, values, counters, derived);
        CacheWriter writer = new CacheWriter(
                name, own, settings.maxTags(), settings.maxTagLength(), store, near, values, reader, counters);
        CacheCore core = new CacheCore(
                name,
                own,
                scopes,
                counters,
                reader,
                writer,
                evictor,
                transactions,
                verifier == null ? null : verifier::diverts);
        AtomicWrites atomic = new AtomicWrites(core, store, near, overwrites);
        return new DefaultTagCache(core, callers, this::read, overwrites, atomic, store, values, derived);
    }

    @Override
    public Collection<String> getCacheNames() {
        return caches.keySet().stream().sorted().toList();
    }

    /** Gives the watcher every cache, now and whenever one is created. */
    public synchronized void watchCaches(Consumer<DefaultTagCache> watcher) {
        watchers.add(watcher);
        caches.values().forEach(watcher);
    }

    @Override
    public void evictTags(Collection<String> tags) {
        CallContext call = callers.blockingCall();
        call.await(evictTags(tags, call));
    }

    @Override
    public CompletableFuture<Void> evictTagsAsync(Collection<String> tags) {
        CallContext call = callers.nonBlockingCall();
        CompletableFuture<?> evicted = evictTags(tags, call);
        call.leave(evicted);
        // A future of its own, so that cancelling it cuts nothing short.
        return evicted.thenAccept(done -> {});
    }

    public CompletableFuture<?> evictTags(Collection<String> tags, CallContext call) {
        Set<String> distinct = derived.forEviction(List.copyOf(tags));
        return evictor.evict("tags", TagIds.ofTags(distinct), distinct, call);
    }

    @Override
    public void clearAll() {
        List<String> ids = new ArrayList<>(List.of(TagIds.EVERYTHING));
        // The first id does the emptying. Those of the known caches let the sweeper find their entries' memory.
        caches.values().forEach(cache -> ids.add(cache.core().id()));
        CallContext call = callers.blockingCall();
        call.await(evictor.evict("all", ids, List.of(), call));
    }

    /** Runs a request. The future completes on the call's executor, and never fails. */
    public CompletableFuture<ReadResult> read(ReadRequest request, CallContext call) {
        ReadFlow flow = flows.of(request, call);
        return verifier == null ? flow.run() : verifier.run(flow);
    }

    public Evictor evictor() {
        return evictor;
    }

    /** Lets values of a declared return type be decoded. */
    public void allow(ResolvableType type) {
        values.allow(type);
    }

    public Callers callers() {
        return callers;
    }

    /** Begins a call through another library's interceptor, given what to do with a key or value that is refused. */
    public InterceptedCall interceptedCall(Consumer<RuntimeException> onRefusal) {
        return new InterceptedCall(callers, flows, overwrites, store, derived, onRefusal);
    }

    public CoreSettings settings() {
        return settings;
    }

    /** Returns a new listener, to be added to that transaction manager alone. */
    public TransactionExecutionListener listenerFor(TransactionManager transactions) {
        return transactions instanceof ReactiveTransactionManager
                ? reactiveTransactions
                : this.transactions.listener(transactions);
    }

    /** Returns the stamp for data that is read from now on. */
    public Stamp position() {
        return near.position();
    }

    /** Says where to learn what data the calling thread already holds. */
    public void consult(HeldData held) {
        transactions.consult(held);
    }

    public NoticedScopes scopes() {
        return scopes;
    }

    public DerivedTags derivedTags() {
        return derived;
    }

    public Store store() {
        return store;
    }

    public NearCache near() {
        return near;
    }

    /** Undoes {@link #stop}. A new manager is running already. */
    public void start() {
        synchronized (lifecycle) {
            if (housekeeper == null) {
                housekeeper = new Background("housekeeper");
                housekeeper.repeat(PURGE_PAUSE, near::purge);
                housekeeper.repeat(STALL_CHECK_PAUSE, threads::growIfStalled);
                threads.keepIdle(true);
                store.start();
            }
        }
    }

    /** Lets the writes in progress end, and then closes connections and ends threads. Calls go to their methods meanwhile. */
    public void stop() {
        synchronized (lifecycle) {
            if (housekeeper != null) {
                evictor.drain();
                store.stop();
                threads.keepIdle(false);
                housekeeper.close();
                housekeeper = null;
            }
        }
    }

    @Override
    public void close() {
        evictor.close();
        stop();
        store.close();
        threads.close();
    }
}
