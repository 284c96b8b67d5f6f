package io.tagcache.aspect;

import io.tagcache.aspect.expression.Scope;
import io.tagcache.core.Region;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** The hot path, for a method that only reads one known cache: a near hit costs its key and one look. */
final class ReadInterceptor implements MethodInterceptor {

    private final Plan plan;
    private final Operation operation;
    private final Cache cache;
    private final Region region;
    private final boolean peeks;

    ReadInterceptor(Plan plan) {
        this.plan = plan;
        this.operation = plan.operations().get(0);
        this.cache = operation.caches().get(0);
        this.region = Operation.regionOf(cache);
        this.peeks = plan.shape().isBoundToThread();
    }

    static boolean suits(Plan plan) {
        Operation first = plan.operations().get(0);
        return plan.operations().size() == 1
                && first.kind() == Operation.Kind.READ
                && first.caches().size() == 1;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Scope scope = plan.scopeOf(invocation, operation.caches());
        Slot slot = operation.applies(scope) ? Slot.of(operation, scope, cache, plan.problems()) : null;
        if (slot != null && peeks) {
            Object value = region.peek(slot.entryKey(), plan.policy());
            if (value != Region.MISS) {
                return plan.shape().hit(value);
            }
        }
        return lookFurther(invocation, scope, slot);
    }

    private @Nullable Object lookFurther(MethodInvocation invocation, Scope scope, @Nullable Slot slot)
            throws Throwable {
        List<Call.Step> steps = List.of(new Call.Step(operation, scope));
        return plan.shape()
                .run(Call.of(plan, invocation, steps, slot == null ? List.of() : List.of(slot)), plan.manager());
    }
}
