package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.core.entries.CacheCore;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** The hot path, for a method that only reads one known cache: a near hit costs its key and one look. */
final class ReadInterceptor implements MethodInterceptor {

    private final MethodPlan plan;
    private final Operation operation;
    private final Cache cache;
    private final CacheCore core;
    private final MethodScopes scopes;
    private final boolean peeks;
    private final KeyRule.@Nullable Plain plainKey;

    ReadInterceptor(MethodPlan plan) {
        this.plan = plan;
        this.operation = plan.operations().get(0);
        this.cache = operation.caches().get(0);
        this.core = Operation.coreOf(cache);
        this.scopes = plan.scopes();
        this.peeks = plan.adapter().isBoundToThread();
        this.plainKey =
                peeks && operation.condition() == null && operation.key() instanceof KeyRule.Plain plain ? plain : null;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        // The commonest hit needs nothing that expressions see.
        Object key = plainKey == null || !scopes.followsCache() ? null : plainKey.scalarIn(invocation.getArguments());
        Object value = key == null ? CacheCore.MISS : core.peek(scopes.keyIn(core, key), plan.policy());
        return value != CacheCore.MISS ? plan.adapter().hit(value) : lookFurther(invocation, peeks && key == null);
    }

    private @Nullable Object lookFurther(MethodInvocation invocation, boolean peek) throws Throwable {
        ExpressionRoot root = plan.rootOf(invocation, operation.caches());
        ResolvedKey key = operation.reads(root) ? ResolvedKey.of(operation, root, cache, plan) : null;
        Object value = key != null && peek ? key.peek(plan.policy()) : CacheCore.MISS;
        if (value != CacheCore.MISS) {
            return plan.adapter().hit(value);
        }
        List<BoundOperation> operations = List.of(new BoundOperation(operation, root));
        return plan.adapter()
                .run(
                        SingleCall.of(plan, invocation, operations, key == null ? List.of() : List.of(key)),
                        plan.manager());
    }
}
