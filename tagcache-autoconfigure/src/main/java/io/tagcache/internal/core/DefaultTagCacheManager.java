package io.tagcache.internal.core;

import io.tagcache.TagCacheManager;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.Background;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import io.tagcache.internal.transaction.HeldData;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import reactor.util.context.ContextView;

/** The manager, and the way into the core for the layers above it. It owns the store, and closes it. */
public final class DefaultTagCacheManager implements TagCacheManager, AutoCloseable {

    private static final Duration PURGE_PAUSE = Duration.ofSeconds(5);
    private static final Duration STALL_CHECK_PAUSE = Duration.ofMillis(100);

    private final Engine engine;
    private final Map<String, DefaultTagCache> caches = new ConcurrentHashMap<>();
    private final List<Consumer<DefaultTagCache>> watchers = new ArrayList<>();
    private final Object lifecycle = new Object();

    /** Null while the manager is stopped. */
    private @Nullable Background housekeeper;

    public DefaultTagCacheManager(
            Store store, NearCache near, Values values, CoreSettings settings, ApplicationHooks hooks) {
        this.engine = new Engine(
                store, near, values, settings, hooks, name -> getCache(name).core());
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
            cache = new DefaultTagCache(new CacheCore(name, engine));
            caches.put(name, cache);
            for (Consumer<DefaultTagCache> watcher : watchers) {
                watcher.accept(cache);
            }
        }
        return cache;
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
        CallContext call = blockingCall();
        call.await(evictTags(tags, call));
    }

    @Override
    public CompletableFuture<Void> evictTagsAsync(Collection<String> tags) {
        CallContext call = engine.nonBlockingCall();
        CompletableFuture<?> evicted = evictTags(tags, call);
        call.leave(evicted);
        // A future of its own, so that cancelling it cuts nothing short.
        return evicted.thenAccept(done -> {});
    }

    public CompletableFuture<?> evictTags(Collection<String> tags, CallContext call) {
        Set<String> distinct = engine.derived.forEviction(List.copyOf(tags));
        return engine.evictor.evict("tags", TagIds.ofTags(distinct), distinct, call);
    }

    @Override
    public void clearAll() {
        List<String> ids = new ArrayList<>(List.of(TagIds.EVERYTHING));
        // The first id does the emptying. Those of the known caches let the sweeper find their entries' memory.
        caches.values().forEach(cache -> ids.add(cache.core().id()));
        CallContext call = blockingCall();
        call.await(engine.evictor.evict("all", ids, List.of(), call));
    }

    /** Lets values of a declared return type be decoded. */
    public void allow(ResolvableType type) {
        engine.values.allow(type);
    }

    /** Begins a call that waits on this thread, in its load and its transaction. */
    public CallContext blockingCall() {
        return engine.blockingCall();
    }

    /** Begins the call of a future, which must end with {@link CallContext#leave}, as must the next two. */
    public CallContext futureCall() {
        return engine.futureCall();
    }

    /** Begins the call of a subscriber. */
    public CallContext subscriberCall(ContextView subscriber) {
        return engine.subscriberCall(subscriber, !CallContext.isOnEventLoop(), UnaryOperator.identity());
    }

    /**
     * Begins the call of a coroutine.
     *
     * @param mayWait whether its thread waits as a subscriber's does, or never
     * @param threadState gives a step the coroutine's thread-locals
     */
    public CallContext suspendingCall(ContextView subscriber, boolean mayWait, UnaryOperator<Runnable> threadState) {
        return engine.subscriberCall(subscriber, mayWait && !CallContext.isOnEventLoop(), threadState);
    }

    /** Begins a call through another library's interceptor, given what to do with a key or value that is refused. */
    public InterceptedCall interceptedCall(Consumer<RuntimeException> onRefusal) {
        return new InterceptedCall(engine, onRefusal);
    }

    public CoreSettings settings() {
        return engine.settings;
    }

    /** Returns a new listener, to be added to that transaction manager alone. */
    public TransactionExecutionListener listenerFor(TransactionManager transactions) {
        return transactions instanceof ReactiveTransactionManager
                ? engine.reactiveTransactions
                : engine.transactions.listener();
    }

    /** Returns the stamp for data that is read from now on. */
    public Stamp position() {
        return engine.near.position();
    }

    /** Says where to learn what data the calling thread already holds. */
    public void consult(HeldData held) {
        engine.transactions.consult(held);
    }

    public DerivedTags derivedTags() {
        return engine.derived;
    }

    public Store store() {
        return engine.store;
    }

    public NearCache near() {
        return engine.near;
    }

    /** Undoes {@link #stop}. A new manager is running already. */
    public void start() {
        synchronized (lifecycle) {
            if (housekeeper == null) {
                housekeeper = new Background("housekeeper");
                housekeeper.repeat(PURGE_PAUSE, engine.near::purge);
                housekeeper.repeat(STALL_CHECK_PAUSE, engine.threads::growIfStalled);
                engine.threads.keepIdle(true);
                engine.store.start();
            }
        }
    }

    /** Lets the writes in progress end, and then closes connections and ends threads. Calls go to their methods meanwhile. */
    public void stop() {
        synchronized (lifecycle) {
            if (housekeeper != null) {
                engine.evictor.drain();
                engine.store.stop();
                engine.threads.keepIdle(false);
                housekeeper.close();
                housekeeper = null;
            }
        }
    }

    @Override
    public void close() {
        engine.evictor.repeats.close();
        stop();
        engine.store.close();
        engine.threads.close();
    }
}
