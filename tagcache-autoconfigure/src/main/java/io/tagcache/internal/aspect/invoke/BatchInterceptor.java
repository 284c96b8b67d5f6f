package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.core.entries.CacheCore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.CollectionUtils;

/**
 * Runs a method with {@code keys}: each element is an entry, and the method gets the missing ones.
 *
 * @param plan the method's plan, whose key, tags and {@code unless} are for one element
 * @param argument the collection
 */
record BatchInterceptor(MethodPlan plan, BatchArgument argument) implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Operation read = plan.operations().get(0);
        ExpressionRoot root = plan.rootOf(invocation, read.caches());
        List<Object> elements = argument.elementsIn(invocation);
        if (elements == null) {
            return invocation.proceed();
        }
        BatchCall call = read.reads(root) ? cachedCall(invocation, root, elements) : null;
        if (call == null) {
            List<WantedValue> keyless = elements.stream()
                    .map(element -> new WantedValue(plan, root.withKey(element), List.of()))
                    .toList();
            call = new BatchCall(plan, argument, invocation, new HashMap<>(), keyless, false);
        }
        return plan.adapter().run(call, plan.manager());
    }

    /** {@return the call, or null if an element has no reliable key} */
    private @Nullable BatchCall cachedCall(MethodInvocation invocation, ExpressionRoot root, List<Object> elements) {
        Operation read = plan.operations().get(0);
        Map<Object, @Nullable Object> nearValues = CollectionUtils.newLinkedHashMap(elements.size());
        List<WantedValue> wanted = new ArrayList<>();
        for (Object element : elements) {
            if (nearValues.containsKey(element)) {
                continue;
            }
            ExpressionRoot its = root.withKey(element);
            ResolvedKey key = ResolvedKey.of(read, its, read.caches().get(0), plan);
            if (key == null) {
                return null;
            }
            Object near = plan.adapter().isBoundToThread() ? key.peek(plan.policy()) : CacheCore.MISS;
            nearValues.put(element, near);
            if (near == CacheCore.MISS) {
                wanted.add(new WantedValue(plan, its, List.of(key)));
            }
        }
        return new BatchCall(plan, argument, invocation, nearValues, wanted, true);
    }
}
