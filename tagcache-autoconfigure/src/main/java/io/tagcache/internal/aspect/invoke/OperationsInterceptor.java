package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.ExpressionRoot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * Runs any mix of operations, whose caches may depend on the call.
 *
 * @param plan the method's plan
 * @param elsewhere takes a call whose value would be stored in another manager's cache
 */
record OperationsInterceptor(MethodPlan plan, MethodInterceptor elsewhere) implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        ExpressionRoot unresolved = plan.rootOf(invocation, List.of());
        List<BoundOperation> operations = new ArrayList<>(plan.operations().size());
        for (Operation operation : plan.operations()) {
            Collection<? extends Cache> caches = operation.resolver().apply(unresolved);
            if (operation.kind().stores() && !Operation.areOurs(caches)) {
                return elsewhere.invoke(invocation);
            }
            operations.add(new BoundOperation(operation, plan.rootOf(invocation, caches)));
        }
        List<ResolvedKey> reads = new ArrayList<>();
        for (BoundOperation bound : operations) {
            if (bound.is(Operation.Kind.READ) && bound.operation().reads(bound.root())) {
                reads.addAll(ResolvedKey.inEachCache(bound.operation(), bound.root(), plan));
            }
        }
        return plan.adapter().run(SingleCall.of(plan, invocation, operations, reads), plan.manager());
    }
}
