package io.tagcache.internal.aspect.invoke;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.UnreliableKeyException;
import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.aspect.expression.UnreliableTextException;
import io.tagcache.internal.core.DefaultTagCache;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.evicting.PlannedEviction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * Runs the {@code @CacheEvict} operations of a call. One that fails does not stop the others.
 *
 * @param operations all of the call's operations
 * @param problems takes what goes wrong
 * @param call the call
 */
record CacheEvictions(List<BoundOperation> operations, ProblemLog problems, CallContext call) {

    CompletableFuture<?> before() {
        return forEach(bound -> bound.is(Operation.Kind.EVICT_BEFORE), bound -> evictIfApplies(bound, null));
    }

    /** {@return what the puts and the late evictions will evict; a key that is not known yet counts as its whole cache} */
    PlannedEviction plan(boolean blocking) {
        PlannedEviction plan = new PlannedEviction(new ArrayList<>(), new ArrayList<>(), blocking);
        for (BoundOperation bound : operations) {
            if (bound.is(Operation.Kind.PUT) || bound.is(Operation.Kind.EVICT_AFTER)) {
                for (Cache cache : bound.root().getCaches()) {
                    if (cache instanceof DefaultTagCache ours) {
                        addTo(plan, bound, ours.core());
                    }
                }
            }
        }
        return plan;
    }

    private static void addTo(PlannedEviction plan, BoundOperation bound, CacheCore cache) {
        Operation operation = bound.operation();
        try {
            if (bound.mayApply()) {
                Object key = operation.keyUsesResult() ? null : operation.keyFor(bound.root());
                if (key != null) {
                    plan.known().addAll(cache.idsToEvict(key));
                } else {
                    (operation.key() == null ? plan.known() : plan.instead()).add(cache.id());
                }
            }
        } catch (RuntimeException notYet) {
            // The key may be an id that the method generates. If it fails afterwards too, that is reported then.
            plan.instead().add(cache.id());
        }
    }

    /**
     * As in Spring, a method that fails evicts nothing. One that is cancelled may have written all the same, so it evicts, and
     * so do its puts. Without a result, a condition that needs one counts as true, and a key that needs one as any key.
     */
    CompletableFuture<?> after(Outcome outcome, @Nullable Object result) {
        if (outcome.error() == null) {
            return forEach(bound -> bound.is(Operation.Kind.EVICT_AFTER), bound -> evictIfApplies(bound, result));
        }
        return forEach(
                bound -> call.isCancelled()
                        && (bound.mayPut() || (bound.is(Operation.Kind.EVICT_AFTER) && bound.mayApply())),
                bound ->
                        evict(bound.operation(), bound.root(), bound.operation().keyUsesResult()));
    }

    private CompletableFuture<?> forEach(
            Predicate<BoundOperation> due, Function<BoundOperation, CompletableFuture<?>> eviction) {
        List<CompletableFuture<?>> evictions = new ArrayList<>();
        for (BoundOperation bound : operations) {
            try {
                if (due.test(bound)) {
                    evictions.add(eviction.apply(bound));
                }
            } catch (RuntimeException ex) {
                evictions.add(CompletableFuture.failedFuture(ex));
            }
        }
        return CompletableFuture.allOf(evictions.toArray(CompletableFuture[]::new));
    }

    private CompletableFuture<?> evictIfApplies(BoundOperation bound, @Nullable Object result) {
        ExpressionRoot root = bound.root().withResult(result);
        return bound.operation().applies(root) ? evict(bound.operation(), root, false) : completedFuture(true);
    }

    private CompletableFuture<?> evict(Operation operation, ExpressionRoot root, boolean anyKey) {
        boolean immediate = operation.kind() == Operation.Kind.EVICT_BEFORE;
        List<CompletableFuture<?>> evictions = new ArrayList<>();
        Object key = null;
        for (Cache cache : root.getCaches()) {
            try {
                key = key == null && !anyKey ? operation.keyFor(root) : key;
                if (cache instanceof DefaultTagCache ours) {
                    evictions.add(
                            key == null
                                    ? ours.core().clear(immediate, call)
                                    : ours.core().evict(key, immediate, call));
                } else {
                    evictFromAnother(cache, key, immediate);
                }
            } catch (UnreliableKeyException | UnreliableTextException ex) {
                // Nothing can have been cached under such a key.
                problems.unreliableKey(ex, operation.kind(), cache, key);
            } catch (RuntimeException ex) {
                evictions.add(CompletableFuture.failedFuture(ex));
                break;
            }
        }
        return CompletableFuture.allOf(evictions.toArray(CompletableFuture[]::new));
    }

    private void evictFromAnother(Cache cache, @Nullable Object key, boolean immediate) {
        try {
            if (key != null && immediate) {
                cache.evictIfPresent(key);
            } else if (key != null) {
                cache.evict(key);
            } else if (immediate) {
                cache.invalidate();
            } else {
                cache.clear();
            }
        } catch (RuntimeException ex) {
            problems.notEvicted(ex, cache, key);
        }
    }
}
