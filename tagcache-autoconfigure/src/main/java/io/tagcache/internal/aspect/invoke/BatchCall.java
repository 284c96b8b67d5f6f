package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.loading.Computed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.CollectionUtils;

/**
 * One call of a batch method.
 *
 * @param plan the method's plan
 * @param argument its collection
 * @param invocation the call
 * @param nearValues the distinct elements in order, each with its near hit or else with {@link CacheCore#MISS}
 * @param wanted the elements that had no near hit
 * @param cached false if the call bypasses the cache
 */
record BatchCall(
        MethodPlan plan,
        BatchArgument argument,
        MethodInvocation invocation,
        Map<Object, @Nullable Object> nearValues,
        List<WantedValue> wanted,
        boolean cached)
        implements AnnotatedCall {

    @Override
    public boolean dependsOnCaller() {
        return !wanted.isEmpty()
                && plan.scopes()
                        .dependOnCaller(new BoundOperation(
                                plan.operations().get(0), wanted.get(0).root()));
    }

    @Override
    public boolean dependsOnSubscribersUser() {
        return plan.scopes().hasSubscribersUser();
    }

    @Override
    public AnnotatedCall forSubscriber() {
        List<WantedValue> own = wanted.stream().map(WantedValue::forSubscriber).toList();
        return new BatchCall(plan, argument, invocation, nearValues, own, cached);
    }

    @Override
    public boolean caches() {
        return true;
    }

    @Override
    public boolean evicts() {
        return false;
    }

    @Override
    public boolean usesResult() {
        return true;
    }

    @Override
    public CompletableFuture<Outcome> run(CallContext call, MethodBody body) {
        return new MapEntries(this, body).request(null, !cached, !cached, call);
    }

    /** Binds each value to an element of the argument, and to its entry in the method's map. */
    private static final class MapEntries extends MethodLoader {

        private final Map<Object, Object> unasked = new LinkedHashMap<>();
        private final BatchCall call;

        MapEntries(BatchCall call, MethodBody body) {
            super(call.plan, call.wanted, body);
            this.call = call;
        }

        @Override
        MethodInvocation invocationFor(List<Integer> missing) {
            return call.cached ? call.argument.narrow(call.invocation, elementsAt(missing)) : call.invocation;
        }

        private Set<@Nullable Object> elementsAt(List<Integer> positions) {
            Set<@Nullable Object> elements = new LinkedHashSet<>();
            positions.forEach(
                    position -> elements.add(call.wanted.get(position).root().key()));
            return elements;
        }

        @Override
        Computed describe(List<Integer> missing, Outcome outcome, Load load) {
            // A copy, since some maps throw when they are asked for null or for a key of another type.
            Map<Object, Object> found = plan.adapter().toCache(outcome.value()) instanceof Map<?, ?> map
                    ? new LinkedHashMap<>(map)
                    : new HashMap<>();
            if (call.cached) {
                keepUnasked(found, elementsAt(missing));
            }
            List<Computed.Value> values = new ArrayList<>(missing.size());
            for (int position : missing) {
                WantedValue element = call.wanted.get(position);
                Object value = found.get(element.root().key());
                boolean cacheable = outcome.error() == null && (value != null || unasked.isEmpty());
                values.add(element.loaded(value, value, cacheable, load));
            }
            return new Computed(values, List.of(), outcome.error());
        }

        /** A database that ignores case answers "a" with "A". Then "a" must not be cached as absent, nor "A" be lost. */
        private void keepUnasked(Map<Object, Object> found, Set<@Nullable Object> asked) {
            found.forEach((key, value) -> {
                if (value != null && !asked.contains(key)) {
                    unasked.put(key, value);
                }
            });
            if (!unasked.isEmpty()) {
                plan.problems()
                        .warn(
                                "returned keys that it was not asked for, and they are not cached",
                                "Key the Map by the elements of the argument.");
            }
        }

        @Override
        MethodLoader again(MethodBody body) {
            return new MapEntries(call, body);
        }

        @Override
        Object assemble(List<@Nullable Object> found) {
            Map<Object, Object> values = CollectionUtils.newLinkedHashMap(call.nearValues.size());
            Iterator<@Nullable Object> next = found.iterator();
            call.nearValues.forEach((element, near) -> {
                Object value = near == CacheCore.MISS ? next.next() : near;
                if (value != null) {
                    values.put(element, value);
                }
            });
            unasked.forEach(values::putIfAbsent);
            return values;
        }
    }
}
