package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.aspect.invoke.Operation.Kind;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.loading.Computed;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * One call of a method that has one value. It runs in Spring's order: early evictions, lookups until one hits, the method,
 * its fills and puts, and late evictions.
 *
 * @param plan the method's plan
 * @param invocation the call
 * @param operations each of the method's operations
 * @param wanted the keys that it reads, and the tags of its arguments
 * @param puts those of its operations that are puts
 */
record SingleCall(
        MethodPlan plan,
        MethodInvocation invocation,
        List<BoundOperation> operations,
        WantedValue wanted,
        List<PendingPut> puts)
        implements AnnotatedCall {

    static SingleCall of(
            MethodPlan plan, MethodInvocation invocation, List<BoundOperation> operations, List<ResolvedKey> reads) {
        List<PendingPut> puts = new ArrayList<>(0);
        for (int i = 0; i < operations.size(); i++) {
            if (operations.get(i).is(Kind.PUT)) {
                puts.add(PendingPut.of(operations.get(i), plan));
            }
        }
        return new SingleCall(
                plan,
                invocation,
                operations,
                new WantedValue(plan, operations.get(0).root(), reads),
                puts);
    }

    @Override
    public boolean dependsOnCaller() {
        for (BoundOperation bound : operations) {
            if (plan.scopes().dependOnCaller(bound)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean dependsOnSubscribersUser() {
        return plan.scopes().hasSubscribersUser();
    }

    @Override
    public AnnotatedCall forSubscriber() {
        List<PendingPut> own = puts.stream().map(put -> put.forSubscriber(plan)).toList();
        return new SingleCall(plan, invocation, operations, wanted.forSubscriber(), own);
    }

    @Override
    public CompletableFuture<Outcome> run(CallContext call, MethodBody body) {
        if (!evicts()) {
            return load(call, body);
        }
        CacheEvictions evictions = new CacheEvictions(operations, plan.problems(), call);
        return evictions
                .before()
                .thenCompose(early -> plan.manager()
                        .evictor()
                        .underIntent(
                                () -> evictions.plan(plan.adapter().isBlocking()),
                                call,
                                () -> load(call, body)
                                        .thenCompose(outcome -> evictions
                                                .after(outcome, plan.adapter().resultForEviction(outcome.value()))
                                                .thenApply(evicted -> outcome))));
    }

    private CompletableFuture<Outcome> load(CallContext call, MethodBody body) {

        CacheCore putsInto = puts.isEmpty()
                ? null
                : Operation.coreOf(
                        puts.get(0).bound().root().getCaches().iterator().next());
        boolean alwaysLoads = putsInto != null
                && !wanted.keys().isEmpty()
                && puts.stream().anyMatch(put -> put.bound().mayPut());
        return new WholeResult(this, puts, body).request(putsInto, alwaysLoads, true, call);
    }

    @Override
    public @Nullable Object peek() {
        return operations.size() == 1 && wanted.keys().size() == 1
                ? wanted.keys().get(0).peekForSubscriber(plan.policy())
                : CacheCore.MISS;
    }

    @Override
    public boolean caches() {
        return !wanted.keys().isEmpty() || !puts.isEmpty();
    }

    @Override
    public boolean evicts() {
        for (int i = 0; i < operations.size(); i++) {
            if (!operations.get(i).is(Kind.READ)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean usesResult() {
        return !plan.tags().fromResult().isEmpty()
                || operations.stream()
                        .anyMatch(bound ->
                                bound.is(Kind.EVICT_AFTER) && bound.operation().usesResult());
    }

    /** Binds the one value to the method's whole result. */
    private static final class WholeResult extends MethodLoader {

        private final SingleCall call;

        private final List<PendingPut> puts;

        WholeResult(SingleCall call, List<PendingPut> puts, MethodBody body) {
            super(call.plan, List.of(call.wanted), body);
            this.call = call;
            this.puts = puts;
        }

        @Override
        MethodInvocation invocationFor(List<Integer> missing) {
            return call.invocation;
        }

        @Override
        boolean isInCallersScope() {
            return puts.stream().allMatch(put -> put.isUnchanged(plan));
        }

        @Override
        Computed describe(List<Integer> missing, Outcome outcome, Load load) {
            boolean returned = outcome.error() == null;
            Object cached = plan.adapter().toCache(outcome.value());
            List<Computed.Put> overwrites = new ArrayList<>();
            if (returned) {
                plan.fit().returned(cached);
                puts.forEach(put -> addOverwrites(put, outcome.value(), load, overwrites));
            }
            return new Computed(
                    List.of(call.wanted.loaded(outcome.value(), cached, returned, load)), overwrites, outcome.error());
        }

        /** As in Spring, a put sees the arguments as the method left them, with a generated id. */
        private void addOverwrites(
                PendingPut pending, @Nullable Object result, Load load, List<Computed.Put> overwrites) {
            BoundOperation put = pending.bound();
            ExpressionRoot root = put.root().withResult(plan.resultOf(result));
            if (!put.operation().applies(root) || put.operation().vetoes(root)) {
                return;
            }
            CallTags tags =
                    call.wanted.tags().and(CallTags.fromArguments(plan, root)).withResult(plan, root, result);
            for (ResolvedKey key : pending.keys(root, plan)) {

                overwrites.add(new Computed.Put(
                        key.fixed(),
                        tags.of(plan.adapter().toCache(result), List.of(key.fixed()), load),
                        plan.policy()));
            }
        }

        @Override
        MethodLoader again(MethodBody body) {
            return new WholeResult(call, List.of(), body);
        }

        @Override
        @Nullable
        Object assemble(List<@Nullable Object> values) {
            return values.get(0);
        }
    }
}
