package io.tagcache.internal.aspect.invoke;

import io.tagcache.UnreliableKeyException;
import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.aspect.expression.UnreliableTextException;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.entries.NotStored;
import io.tagcache.internal.store.Scope;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * One key in one cache that a call reads or writes.
 *
 * @param operation the operation that it is for
 * @param root what that operation's expressions see
 * @param cache the cache, which is ours
 * @param key the key, as the annotation gave it
 * @param fixed the key, fixed against changes to the arguments
 */
record ResolvedKey(
        Operation operation,
        ExpressionRoot root,
        Cache cache,
        @Nullable Object key,
        KeyInCache fixed) {

    /** {@return the key in one cache, in this thread's scope, or null if the call has no reliable key} */
    static @Nullable ResolvedKey of(Operation operation, ExpressionRoot root, Cache cache, MethodPlan plan) {
        return of(operation, root, cache, plan, plan.scopes().read(operation, root, Operation.coreOf(cache)));
    }

    private static @Nullable ResolvedKey of(
            Operation operation, ExpressionRoot root, Cache cache, MethodPlan plan, Scope scope) {
        Object key = null;
        try {
            key = operation.keyFor(root);
            return new ResolvedKey(operation, root, cache, key, fix(cache, key, scope));
        } catch (UnreliableKeyException | UnreliableTextException ex) {
            Operation.coreOf(cache).counters().count(NotStored.UNRELIABLE_KEY);
            plan.problems().unreliableKey(ex, operation.kind(), cache, key);
            return null;
        }
    }

    /** {@return the key in each of the root's caches, in this thread's scope, or none if it is not reliable} */
    static List<ResolvedKey> inEachCache(Operation operation, ExpressionRoot root, MethodPlan plan) {
        return inEachCache(
                operation, root, plan, cache -> plan.scopes().read(operation, root, Operation.coreOf(cache)));
    }

    static List<ResolvedKey> inEachCache(
            Operation operation, ExpressionRoot root, MethodPlan plan, Function<Cache, Scope> scopes) {
        Cache firstCache = root.getCaches().iterator().next();
        ResolvedKey first = of(operation, root, firstCache, plan, scopes.apply(firstCache));
        return first == null
                ? List.of()
                : root.getCaches().stream()
                        .map(cache -> cache.equals(firstCache)
                                ? first
                                : new ResolvedKey(
                                        operation, root, cache, first.key, fix(cache, first.key, scopes.apply(cache))))
                        .toList();
    }

    private static KeyInCache fix(Cache cache, @Nullable Object key, Scope scope) {
        CacheCore core = Operation.coreOf(cache);
        return new KeyInCache(core, core.scopes().keys(scope).key(key), key);
    }

    /** {@return the key in the scope of the subscriber on this thread, or null if it is not reliable} */
    @Nullable
    ResolvedKey forSubscriber(MethodPlan plan) {
        ExpressionRoot own = plan.scopes().capture(root);
        Scope scope = plan.scopes()
                .readForSubscriber(operation, own, fixed.cache(), fixed.key().scope());
        return operation.ambientParts().isEmpty()
                ? new ResolvedKey(
                        operation,
                        own,
                        cache,
                        key,
                        new KeyInCache(fixed.cache(), fixed.key().in(scope), key))
                : of(operation, own, cache, plan, scope);
    }

    /** {@return the value of a near hit, or {@link CacheCore#MISS}} */
    @Nullable
    Object peek(EntryPolicy policy) {
        return fixed.cache().peek(fixed.key(), policy);
    }

    @Nullable
    Object peekForSubscriber(EntryPolicy policy) {
        return fixed.cache().peekForSubscriber(fixed.key(), policy);
    }

    /** {@return whether the key comes out the same now, on this thread; if not, neither may the method's result} */
    boolean isUnchanged(MethodPlan plan) {
        try {
            Scope scope = fixed.key().scope();
            return fix(cache, operation.keyFor(root), scope).equals(fixed)
                    && plan.scopes().isCurrent(scope, operation, root, fixed.cache());
        } catch (RuntimeException ex) {
            return false;
        }
    }
}
