package io.tagcache.internal.core;

import io.micrometer.observation.Observation;
import io.tagcache.UnstorableValueException;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.calls.Callers;
import io.tagcache.internal.core.dependencies.Collected;
import io.tagcache.internal.core.dependencies.HandOffs;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.Admission;
import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.entries.NotStored;
import io.tagcache.internal.core.entries.Overwrites;
import io.tagcache.internal.core.entries.Overwrites.Overwrite;
import io.tagcache.internal.core.loading.LoadPermit;
import io.tagcache.internal.core.loading.ReadFlows;
import io.tagcache.internal.core.scopes.CacheScopes;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One call through another library's interceptor, which reads with {@code Cache.get}, runs the method and then calls {@code
 * Cache.put}. A put cannot say when its value was read. This class knows when the method began, so it fences that put like
 * a load's, and gives it the tags that the method collected. It is on the thread while the interceptor's own code runs.
 */
public final class InterceptedCall {

    private static final ThreadLocal<@Nullable InterceptedCall> CURRENT = new ThreadLocal<>();

    private final Callers callers;
    private final ReadFlows flows;
    private final Overwrites overwrites;
    private final Store store;
    private final DerivedTags derived;
    private final Consumer<RuntimeException> onRefusal;
    private final List<KeyInCache> missed = new ArrayList<>(0);
    private final List<DefaultTagCache> read = new ArrayList<>(1);
    private @Nullable MethodRun run;
    private boolean putsLate;
    private boolean hasPut;

    InterceptedCall(
            Callers callers,
            ReadFlows flows,
            Overwrites overwrites,
            Store store,
            DerivedTags derived,
            Consumer<RuntimeException> onRefusal) {
        this.callers = callers;
        this.flows = flows;
        this.overwrites = overwrites;
        this.store = store;
        this.derived = derived;
        this.onRefusal = onRefusal;
    }

    /** Runs the interceptor. */
    public @Nullable Object intercept(Load.Work<@Nullable Object> interceptor) throws Throwable {
        try {
            return runWith(this, interceptor);
        } finally {
            if (run != null && !hasPut && TransactionSynchronizationManager.isSynchronizationActive()) {
                read.forEach(DefaultTagCache::expectLatePuts);
            }
        }
    }

    /** Notes that the method may return before its result is there, so that the put will come outside this call. */
    public void expectLatePut() {
        putsLate = true;
    }

    /** Returns whether the interceptor has used one of the library's caches. */
    public boolean hasRead() {
        return !read.isEmpty();
    }

    public boolean hasMissed() {
        return !missed.isEmpty();
    }

    /** Runs the method as no load of its own. */
    public static @Nullable Object runOutside(Load.Work<@Nullable Object> method) throws Throwable {
        return runWith(null, method);
    }

    /** Runs the method, for the interceptor that is on this thread. */
    public static @Nullable Object runMethod(Load.Work<@Nullable Object> method) throws Throwable {
        InterceptedCall current = CURRENT.get();
        return current == null ? method.run() : runWith(null, () -> current.load(method));
    }

    private static @Nullable Object runWith(@Nullable InterceptedCall call, Load.Work<@Nullable Object> work)
            throws Throwable {
        InterceptedCall outer = CURRENT.get();
        CURRENT.set(call);
        try {
            return work.run();
        } finally {
            CURRENT.set(outer);
        }
    }

    private @Nullable Object load(Load.Work<@Nullable Object> method) throws Throwable {
        CallContext call = callers.blockingCall();
        CompletableFuture<Overwrite> overwrite = overwrites.ofMethodResult(call);
        Map<KeyInCache, LoadPermit> permits = new HashMap<>();
        if (!missed.isEmpty()) {
            Stamp now = call.await(store.stamp());
            missed.forEach(key -> permits.put(key, LoadPermit.withoutLock(store, key, call, now)));
        }
        Overwrite begun = call.await(overwrite);
        Load load = flows.beginLoad(call, List.of(), Observation.NOOP);
        missed.forEach(key -> key.cache().scopes().loadBegins());
        load.list(missed.isEmpty() ? new HandOffs() : missed.get(0).cache().handOffs());
        try {
            derived.beforeMethod(load, List.of());
            return load.call(method);
        } finally {
            derived.endLoad(
                    load,
                    List.of(),
                    missed.isEmpty()
                            || missed.stream()
                                    .anyMatch(key -> key.cache().settings().derived()),
                    missed.isEmpty() ? null : missed.get(0));
            run = new MethodRun(call, permits, begun, load.end(null));
            if (call.enclosingLoad() != null) {
                call.enclosingLoad()
                        .inherit(
                                missed.isEmpty()
                                        ? run.collected
                                        : Admission.excuse(run.collected, missed.get(0), null, EntryPolicy.DEFAULT));
            }
        }
    }

    static boolean isCurrent() {
        return CURRENT.get() != null;
    }

    /** Notes that the interceptor on this thread uses the cache, and returns whether there is one. */
    static boolean uses(DefaultTagCache cache) {
        InterceptedCall current = CURRENT.get();
        if (current != null) {
            current.read.add(cache);
            if (current.putsLate) {
                cache.expectLatePuts();
            }
        }
        return current != null;
    }

    /** Notes that the interceptor on this thread, if there is one, found nothing under the key. */
    static void missed(KeyInCache key) {
        InterceptedCall current = CURRENT.get();
        if (current != null) {
            current.missed.add(key);
        }
    }

    /** Throws the refusal of a key or value, unless it was an interceptor's, whose call can go on uncached. */
    static void refuse(RuntimeException refusal) {
        InterceptedCall current = CURRENT.get();
        if (current == null) {
            throw refusal;
        }
        current.onRefusal.accept(refusal);
    }

    /** Stores a value if it comes from an interceptor of the same manager whose method has run, and returns whether it does. */
    static boolean put(Callers manager, KeyInCache key, @Nullable Object value) {
        InterceptedCall current = CURRENT.get();
        MethodRun run = current == null || !current.callers.equals(manager) ? null : current.run;
        if (current == null || run == null) {
            return false;
        }
        current.hasPut = true;
        Entry entry = null;
        KeyInCache admitted = null;
        try {
            CacheScopes scopes = key.cache().scopes();
            Collected excused = Admission.excuse(run.collected, key, value, EntryPolicy.DEFAULT);
            admitted = Admission.admit(key, excused, "A method of " + scopes.title(), scopes::adoptForLoaders);
            if (admitted != null) {
                entry = key.cache().writer().draft(admitted, value, List.of(), excused, EntryPolicy.DEFAULT);
            }
        } catch (UnstorableValueException refusal) {
            key.cache().counters().count(NotStored.UNSTORABLE);
            refuse(refusal);
        } finally {
            run.store(admitted == null ? key : admitted, entry);
        }
        return true;
    }

    /** What the method's run left for the puts that follow it. The permits hold no lock, and need no release. */
    private record MethodRun(
            CallContext call, Map<KeyInCache, LoadPermit> permits, Overwrite overwrite, Collected collected) {

        void store(KeyInCache key, @Nullable Entry entry) {
            LoadPermit permit = permits.get(key);
            if (permit == null) {
                call.await(overwrite.put(key, entry, collected));
            } else if (entry != null) {
                call.await(permit.fill(entry, collected));
            }
        }
    }
}
