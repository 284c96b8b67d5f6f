package io.tagcache.aspect;

import io.tagcache.aspect.expression.Scope;
import io.tagcache.aspect.shape.Body;
import io.tagcache.aspect.shape.Flow;
import io.tagcache.aspect.shape.Outcome;
import io.tagcache.core.Caller;
import io.tagcache.core.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * One call of a cached method, with what is settled on the calling thread before anything runs: its caches, the keys
 * that it reads, and the tags of its arguments.
 *
 * @param plan the method's plan
 * @param invocation the call
 * @param steps each of the method's operations
 * @param reads where to look, in order
 * @param argumentTags the tags of the arguments
 */
record Call(Plan plan, MethodInvocation invocation, List<Step> steps, List<Slot> reads, ArgumentTags argumentTags)
        implements Flow {

    static Call of(Plan plan, MethodInvocation invocation, List<Step> steps) {
        List<Slot> reads = new ArrayList<>();
        for (Step step : steps) {
            if (step.is(Operation.Kind.READ) && step.operation().applies(step.scope())) {
                reads.addAll(step.slots(step.scope(), plan.problems()));
            }
        }
        return of(plan, invocation, steps, reads);
    }

    static Call of(Plan plan, MethodInvocation invocation, List<Step> steps, List<Slot> reads) {
        return new Call(
                plan,
                invocation,
                steps,
                reads,
                new ArgumentTags(plan, steps.get(0).scope()).fixedIfAsync());
    }

    @Override
    public CompletableFuture<Outcome> run(Caller caller, Body body) {
        return new CallRun(this, caller, body).run();
    }

    @Override
    public @Nullable Object peek() {
        return steps.size() == 1 && reads.size() == 1
                ? reads.get(0).region().peek(reads.get(0).entryKey(), plan.policy())
                : Region.MISS;
    }

    @Override
    public boolean caches() {
        return steps.stream().anyMatch(step -> step.operation().kind().stores());
    }

    @Override
    public boolean usesResult() {
        return true;
    }

    CallTags tags() {
        return argumentTags.get();
    }

    Scope scope() {
        return steps.get(0).scope();
    }

    /** An operation, and what its expressions see of this call, its caches included. */
    record Step(Operation operation, Scope scope) {

        boolean is(Operation.Kind kind) {
            return operation.kind() == kind;
        }

        /** {@return the key in each of the caches, or none if it is not reliable} */
        List<Slot> slots(Scope seen, Problems problems) {
            List<Slot> slots = new ArrayList<>(1);
            for (Cache cache : scope.getCaches()) {
                Slot slot = slots.isEmpty()
                        ? Slot.of(operation, seen, cache, problems)
                        : slots.get(0).in(cache);
                if (slot == null) {
                    break;
                }
                slots.add(slot);
            }
            return slots;
        }
    }
}
