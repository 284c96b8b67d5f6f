package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.aspect.expression.TagLimits;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.entries.EntryPolicy;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.util.ObjectUtils;

/**
 * All that is known of a cached method before it is called.
 *
 * @param manager the manager
 * @param adapter how the method delivers its result
 * @param operations what its annotations do
 * @param springs whether these are Spring's annotations, whose expressions must see what they see under Spring
 * @param tags the tags of what it stores
 * @param scopes whose its entries are
 * @param tagLimits how much each of those may expand to
 * @param fit the values that it could return
 * @param policy how its entries are kept and loaded
 * @param problems takes what goes wrong
 */
public record MethodPlan(
        DefaultTagCacheManager manager,
        ReturnAdapter adapter,
        List<Operation> operations,
        boolean springs,
        TagTemplates tags,
        MethodScopes scopes,
        TagLimits tagLimits,
        ReturnTypeCheck fit,
        EntryPolicy policy,
        ProblemLog problems) {

    /** Makes the plan, with the manager's limits on tags. */
    public MethodPlan(
            DefaultTagCacheManager manager,
            ReturnAdapter adapter,
            List<Operation> operations,
            boolean springs,
            TagTemplates tags,
            MethodScopes scopes,
            ReturnTypeCheck fit,
            EntryPolicy policy,
            ProblemLog problems) {
        this(
                manager,
                adapter,
                operations,
                springs,
                tags,
                scopes,
                TagLimits.ofEntries(
                        manager.settings().maxTags(), manager.settings().maxTagLength()),
                fit,
                policy,
                problems);
        if (!scopes.followsCache()) {
            operations.stream()
                    .filter(operation -> operation.kind().stores())
                    .flatMap(operation -> operation.caches().stream())
                    .forEach(cache -> Operation.coreOf(cache).scopes().markMixed());
        }
    }

    /** {@return the interceptor for a method with one value, given the one that takes calls for another manager's caches} */
    public MethodInterceptor interceptor(MethodInterceptor elsewhere) {
        Operation first = operations.get(0);
        boolean readsOneCache = operations.size() == 1
                && first.kind() == Operation.Kind.READ
                && first.caches().size() == 1;
        return readsOneCache ? new ReadInterceptor(this) : new OperationsInterceptor(this, elsewhere);
    }

    /** {@return the interceptor for a batch method} */
    public MethodInterceptor batchInterceptor(BatchArgument argument) {
        return new BatchInterceptor(this, argument);
    }

    ExpressionRoot rootOf(MethodInvocation invocation, Collection<? extends Cache> caches) {
        @Nullable Object[] arguments = springs ? invocation.getArguments() : adapter.argumentsOf(invocation);
        return scopes.capture(new ExpressionRoot(
                Objects.requireNonNull(invocation.getThis()),
                invocation.getMethod(),
                springs && invocation.getMethod().isVarArgs() ? spread(arguments) : arguments,
                caches));
    }

    private static @Nullable Object[] spread(@Nullable Object[] arguments) {
        int fixed = arguments.length - 1;
        Object[] rest = ObjectUtils.toObjectArray(arguments[fixed]);
        @Nullable Object[] all = Arrays.copyOf(arguments, fixed + rest.length);
        System.arraycopy(rest, 0, all, fixed, rest.length);
        return all;
    }

    /**
     * {@return {@code #result} for an operation that stores; Spring unwraps only an Optional that is returned as such}
     */
    @Nullable
    Object resultOf(@Nullable Object value) {
        return springs && !adapter.isBlocking() ? value : ObjectUtils.unwrapOptional(value);
    }
}
