package io.tagcache.internal.core;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.UnreliableKeyException;
import io.tagcache.UnstorableValueException;
import io.tagcache.Versioned;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.calls.Callers;
import io.tagcache.internal.core.dependencies.Collected;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.core.entries.Admission;
import io.tagcache.internal.core.entries.AtomicWrites;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.Hit;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.entries.NotStored;
import io.tagcache.internal.core.entries.Overwrites;
import io.tagcache.internal.core.loading.ReadRequest;
import io.tagcache.internal.core.loading.ReadResult;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Store;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache.ValueRetrievalException;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.support.SimpleValueWrapper;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.CollectionUtils;
import org.springframework.util.ReflectionUtils;

/** The programmatic API of a {@link CacheCore}. */
@SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // As in Cache, callers say what type they expect.
public final class DefaultTagCache implements TagCache {

    private static final EntryOptions NO_OPTIONS = EntryOptions.tags();
    private static final Doubt LOST_SCOPE = new Doubt(
            "It ran on another thread, in another scope than its caller's.",
            "Carry the scope over with a TaskDecorator bean or with Micrometer's context propagation.",
            Doubt.Excuse.NOTHING);

    private static final Doubt LATE_PUT = new Doubt(
            "It is stored through a decorator of tagcache's cache, and only after its method or its transaction has"
                    + " ended, so what it read is not known.",
            "Use tagcache's manager directly, or give the cache a ttl for which it may be stale.",
            Doubt.Excuse.TTL);

    private volatile boolean getsLatePuts;

    private final CacheCore cache;
    private final Callers callers;
    private final BiFunction<ReadRequest, CallContext, CompletableFuture<ReadResult>> reads;
    private final Overwrites overwrites;
    private final AtomicWrites atomic;
    private final Store store;
    private final Values values;
    private final DerivedTags derived;

    DefaultTagCache(
            CacheCore cache,
            Callers callers,
            BiFunction<ReadRequest, CallContext, CompletableFuture<ReadResult>> reads,
            Overwrites overwrites,
            AtomicWrites atomic,
            Store store,
            Values values,
            DerivedTags derived) {
        this.cache = cache;
        this.callers = callers;
        this.reads = reads;
        this.overwrites = overwrites;
        this.atomic = atomic;
        this.store = store;
        this.values = values;
        this.derived = derived;
    }

    public CacheCore core() {
        return cache;
    }

    @Override
    public String getName() {
        return cache.name();
    }

    @Override
    public Object getNativeCache() {
        return this;
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        EntryKey entryKey = keyUnlessRefused(key);
        if (entryKey == null) {
            return null;
        }
        Object value = cache.peek(entryKey, EntryPolicy.DEFAULT);
        value = value != CacheCore.MISS ? value : await(readOf(entryKey, key)).get(0);
        if (value == CacheCore.MISS) {
            InterceptedCall.missed(new KeyInCache(cache, entryKey, key));
        }
        return wrapValue(value);
    }

    @Override
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        if (type != null) {
            values.allow(ResolvableType.forClass(type));
        }
        ValueWrapper found = get(key);
        return found == null ? null : cast(found.get(), type);
    }

    @Override
    public CompletableFuture<?> retrieve(Object key) {
        return start(readOf(InterceptedCall.uses(this) ? keyOfLoader(required(key)) : key(key), key))
                .<@Nullable ValueWrapper>thenApply(DefaultTagCache::wrapValue);
    }

    private ReadRequest readOf(EntryKey key, Object given) {
        return new ReadRequest(List.of(wanted(key, given, NO_OPTIONS)), null, null, false);
    }

    @Override
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        return get(key, NO_OPTIONS, loader);
    }

    @Override
    public <T> @Nullable T get(Object key, EntryOptions options, Callable<T> loader) {
        EntryKey entryKey = keyOfLoader(required(key));
        Object value = cache.peek(entryKey, EntryPolicy.DEFAULT);
        if (value != CacheCore.MISS) {
            return (T) value;
        }
        return (T) await(loadOf("get", List.of(wanted(entryKey, key, options)), missing -> {
                    try {
                        return completedFuture(Collections.singletonList(loader.call()));
                    } catch (Exception e) {
                        throw new ValueRetrievalException(key, loader, e);
                    }
                }))
                .get(0);
    }

    @Override
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        EntryKey entryKey = keyOfLoader(required(key));
        ReadRequest request = loadOf("retrieve", List.of(wanted(entryKey, key, NO_OPTIONS)), missing -> {
            if (!keyOfLoader(null).scope().varying().equals(entryKey.scope().varying())) {
                Objects.requireNonNull(CurrentLoad.get()).doubt(LOST_SCOPE);
            }
            return Objects.requireNonNull(loader.get(), "The loader returned no future")
                    .thenApply(Collections::singletonList);
        });
        return (CompletableFuture<T>) start(request);
    }

    @Override
    public <K, V> Map<K, V> getAll(
            Collection<K> keys, Function<K, EntryOptions> options, Function<Set<K>, Map<K, V>> loader) {
        List<K> distinct = new ArrayList<>(new LinkedHashSet<>(keys));
        List<ReadRequest.Wanted> wanted = distinct.stream()
                .map(key -> wanted(keyOfLoader(key), key, options.apply(key)))
                .toList();
        List<@Nullable Object> values = await(loadOf("getAll", wanted, missing -> {
            List<K> asked = missing.stream().map(distinct::get).toList();
            Map<K, V> loaded = loader.apply(Collections.unmodifiableSet(new LinkedHashSet<>(asked)));
            return completedFuture(asked.stream()
                    .<@Nullable V>map(key -> loaded == null ? null : loaded.get(key))
                    .toList());
        }));
        Map<K, V> found = CollectionUtils.newLinkedHashMap(distinct.size());
        for (int i = 0; i < distinct.size(); i++) {
            if (values.get(i) != null) {
                found.put(distinct.get(i), (V) values.get(i));
            }
        }
        return found;
    }

    private ReadRequest.Wanted wanted(EntryKey key, @Nullable Object given, EntryOptions options) {
        return new ReadRequest.Wanted(
                List.of(new KeyInCache(cache, key, given)), options.getTags(), EntryPolicy.of(options));
    }

    private ReadRequest loadOf(
            String method,
            List<ReadRequest.Wanted> wanted,
            Function<List<Integer>, CompletableFuture<? extends List<?>>> function) {
        return new ReadRequest(
                wanted, new FunctionLoader(derived, method, method.equals("retrieve"), wanted, function), null, false);
    }

    private CompletableFuture<ReadResult> read(ReadRequest request, CallContext call) {
        if (InterceptedCall.isCurrent()) {
            call.expectLoad();
        }
        return reads.apply(request, call);
    }

    private List<@Nullable Object> await(ReadRequest request) {
        CallContext call = callers.blockingCall();
        ReadResult result = call.await(read(request, call));
        if (result.failure() != null) {
            ReflectionUtils.rethrowRuntimeException(result.failure());
        }
        return result.values();
    }

    /** Never blocks, as {@link org.springframework.cache.Cache#retrieve} demands, so a loader runs on a worker thread.
     * Cancelling the returned future does not stop the load, which other callers may be waiting for. */
    private CompletableFuture<@Nullable Object> start(ReadRequest request) {
        CallContext call = callers.nonBlockingCall();
        CompletableFuture<ReadResult> ended = read(request, call);
        call.leave(ended);
        return ended.<@Nullable Object>thenCompose(result -> result.failure() == null
                ? CompletableFuture.<@Nullable Object>completedFuture(
                        result.values().get(0))
                : CompletableFuture.<@Nullable Object>failedFuture(result.failure()));
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        EntryKey entryKey = keyUnlessRefused(key);
        if (entryKey == null) {
            return;
        }
        KeyInCache target = new KeyInCache(cache, entryKey, key);
        if (InterceptedCall.put(callers, target, value)) {
            return;
        } else if (getsLatePuts && cache.settings().derived() && derived.source() != null) {
            Collected excused = Admission.excuse(Collected.of(LATE_PUT), target, value, EntryPolicy.DEFAULT);
            if (Admission.admit(target, excused, "A method of " + cache.scopes().title(), part -> false) == null) {
                evict(key);
            } else {
                put(target, value, NO_OPTIONS, excused);
            }
        } else {
            put(target, value, NO_OPTIONS, Collected.NOTHING);
        }
    }

    /** Notes that an interceptor's puts may come when it is no longer known what their methods read. */
    void expectLatePuts() {
        getsLatePuts = true;
    }

    @Override
    public void put(Object key, @Nullable Object value, EntryOptions options) {
        put(target(key), value, options, Collected.NOTHING);
    }

    private void put(KeyInCache target, @Nullable Object value, EntryOptions options, Collected collected) {
        CallContext call = callers.blockingCall();
        Entry entry = null;
        try {
            entry = cache.writer()
                    .draft(target, value, derived.forEntry(options.getTags()), collected, EntryPolicy.of(options));
        } catch (UnstorableValueException refusal) {
            cache.counters().count(NotStored.UNSTORABLE);
            InterceptedCall.refuse(refusal);
        } finally {
            // A value that cannot be stored still evicts the one that it was to replace.
            call.await(overwrites.ofGivenValue(call).put(target, entry, Collected.NOTHING));
        }
    }

    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        // As with RedisCache, a null that is not allowed only reads.
        return value == null && !cache.settings().cacheNullValues()
                ? get(key)
                : wrap(atomic.putIfAbsent(target(key), value, callers.blockingCall()));
    }

    @Override
    public <T> @Nullable Versioned<T> getVersioned(Object key, Class<T> type) {
        values.allow(ResolvableType.forClass(type));
        Hit hit = atomic.latest(key(key), callers.blockingCall()).hit();
        return hit == null
                ? null
                : new Versioned<>(cast(hit.value(), type), hit.header().token());
    }

    @Override
    public boolean compareAndSet(Object key, Versioned<?> expected, @Nullable Object value) {
        return atomic.compareAndSet(key(key), expected.version(), value, callers.blockingCall());
    }

    @Override
    @SuppressWarnings("NullAway") // A cached null is given to the function, like any value.
    public <T> @Nullable T update(Object key, Class<T> type, UnaryOperator<T> change) {
        values.allow(ResolvableType.forClass(type));
        return (T) atomic.update(key(key), value -> change.apply(cast(value, type)), callers.blockingCall());
    }

    @Override
    public void evict(Object key) {
        CallContext call = callers.blockingCall();
        try {
            call.await(cache.evict(required(key), false, call));
        } catch (UnreliableKeyException refusal) {
            InterceptedCall.refuse(refusal);
        }
    }

    @Override
    public boolean evictIfPresent(Object key) {
        EntryKey entryKey = keyUnlessRefused(key);
        if (entryKey == null) {
            return false;
        }
        CallContext call = callers.blockingCall();
        Entry entry = call.await(store.read(entryKey, List.of())).entry();
        boolean present = entry != null && entry.header().isFresh(System.nanoTime());
        call.await(cache.evict(key, true, call));
        return present;
    }

    @Override
    public void clear() {
        CallContext call = callers.blockingCall();
        call.await(cache.clear(false, call));
    }

    @Override
    public boolean invalidate() {
        CallContext call = callers.blockingCall();
        boolean present = !call.await(store.sample(cache.id(), 1)).isEmpty();
        call.await(cache.clear(true, call));
        return present;
    }

    /** Returns null only for an {@link InterceptedCall}, which goes on without the cache. */
    private @Nullable EntryKey keyUnlessRefused(Object key) {
        try {
            return InterceptedCall.uses(this) ? cache.scopes().keysOfLoaders().key(required(key)) : key(key);
        } catch (UnreliableKeyException refusal) {
            InterceptedCall.refuse(refusal);
            return null;
        }
    }

    private KeyInCache target(Object key) {
        return new KeyInCache(cache, key(key), key);
    }

    private EntryKey key(Object key) {
        return cache.key(required(key));
    }

    private EntryKey keyOfLoader(@Nullable Object key) {
        InterceptedCall.uses(this);
        return cache.scopes().keysOfLoaders().key(key);
    }

    private static Object required(Object key) {
        Assert.notNull(key, "The key must not be null");
        return key;
    }

    private static @Nullable ValueWrapper wrapValue(@Nullable Object value) {
        return value == CacheCore.MISS ? null : new SimpleValueWrapper(value);
    }

    private static @Nullable ValueWrapper wrap(@Nullable Hit hit) {
        return hit == null ? null : new SimpleValueWrapper(hit.value());
    }

    private static <T> @Nullable T cast(@Nullable Object value, @Nullable Class<T> type) {
        if (value != null && type != null && !ClassUtils.isAssignableValue(type, value)) {
            throw new IllegalStateException("Cached value is not of required type [" + type.getName() + "] but a "
                    + value.getClass().getName());
        }
        return (T) value;
    }
}
