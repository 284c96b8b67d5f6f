package io.tagcache.internal.aspect.invoke;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.UnstorableValueException;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.loading.Computed;
import io.tagcache.internal.core.loading.Loader;
import io.tagcache.internal.core.loading.ReadRequest;
import io.tagcache.internal.integration.security.SubscriberUser;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Runs an annotated method for the core, and says what is to become of its result. One is made for each run of a call. */
abstract class MethodLoader implements Loader {

    final MethodPlan plan;
    private final List<WantedValue> wanted;
    private final MethodBody body;
    private boolean inBackground;

    /** How the method's last run ended. The call's steps follow one another, so this needs no lock. */
    private @Nullable Outcome lastRun;

    MethodLoader(MethodPlan plan, List<WantedValue> wanted, MethodBody body) {
        this.plan = plan;
        this.wanted = wanted;
        this.body = body;
    }

    abstract MethodInvocation invocationFor(List<Integer> missing);

    /** Relates the method's result to the values at the missing positions. */
    abstract Computed describe(List<Integer> missing, Outcome outcome, Load load);

    /** {@return what the cache would hold for the whole call, given the values that the core has found or loaded} */
    abstract @Nullable Object assemble(List<@Nullable Object> values);

    /** {@return a loader for a background reload or a verification, which shares no state with the call} */
    abstract MethodLoader again(MethodBody other);

    /** {@return whether this thread is in the scope that the call's puts are for} */
    boolean isInCallersScope() {
        return true;
    }

    /**
     * Asks the core for the wanted values. The first arguments are those of {@link ReadRequest}.
     *
     * @param whole whether a run of the method gives the call's whole result, which is then returned as it is
     */
    @SuppressWarnings("ReferenceEquality")
    CompletableFuture<Outcome> request(
            @Nullable CacheCore putsInto, boolean alwaysLoads, boolean whole, CallContext call) {
        List<ReadRequest.Wanted> values = new ArrayList<>(wanted.size());
        for (int i = 0; i < wanted.size(); i++) {
            values.add(wanted.get(i).request());
        }
        return plan.manager()
                .read(new ReadRequest(values, this, putsInto, alwaysLoads), call)
                .thenApply(result -> {
                    if (whole && lastRun != null && lastRun.error() == result.failure()) {
                        return lastRun;
                    }
                    return result.failure() == null
                            ? Outcome.of(plan.adapter().fromCache(assemble(result.values())))
                            : Outcome.failed(result.failure());
                });
    }

    @Override
    public CompletableFuture<Computed> load(List<Integer> missing, Load load, CallContext call) {
        List<String> known = new ArrayList<>();
        missing.forEach(position -> known.addAll(wanted.get(position).tags().known()));
        boolean runsLater = inBackground || !plan.adapter().isBlocking();
        if (runsLater && spoilIfKeysChanged(missing, load) && inBackground) {
            return completedFuture(
                    describe(missing, Outcome.failed(new CancellationException("Its key came out differently")), load));
        }
        plan.manager().derivedTags().beforeMethod(load, known);
        return call.resumeAfterMethod(body.call(invocationFor(missing), load)).thenApply(outcome -> {
            lastRun = outcome;
            if (inBackground) {
                // The caller has gone on, and may have been changing the arguments meanwhile.
                spoilIfKeysChanged(missing, load);
            }
            Computed loaded = describe(missing, outcome, load);
            plan.manager().derivedTags().endLoad(load, loaded, plan.policy().derived());
            if (!plan.springs() && load.hasNoTags() && loaded.values().stream().anyMatch(this::lastsWithNoTag)) {
                plan.problems().noTags();
            }
            return loaded;
        });
    }

    private boolean lastsWithNoTag(Computed.Value value) {
        return value.tags().isEmpty()
                && plan.policy().derived()
                && plan.policy().ttl() == 0
                && plan.policy().refreshAfter() == Long.MAX_VALUE
                && value.storeUnder().stream()
                        .map(key -> key.cache().settings())
                        .anyMatch(cache -> cache.derived() && !cache.hasOwnTtl());
    }

    private boolean spoilIfKeysChanged(List<Integer> missing, Load load) {
        boolean changed = !isInCallersScope()
                || missing.stream()
                        .flatMap(position -> wanted.get(position).keys().stream())
                        .anyMatch(key -> !key.isUnchanged(plan));
        if (changed) {
            plan.problems().keyChanged();
            load.spoil();
        }
        return changed;
    }

    @Override
    public Object method() {
        return plan.problems();
    }

    @Override
    public String nameIn(CacheCore cache) {
        return plan.scopes().method();
    }

    @Override
    public boolean adopt(String part, CacheCore cache) {
        boolean needsSubscriber = part.equals(SubscriberUser.NAME);
        return !(needsSubscriber && plan.adapter().isBoundToThread())
                && plan.scopes().adopt(part, cache);
    }

    @Override
    public Loader inBackground() {
        MethodLoader loader = again(body.detached());
        loader.inBackground = true;
        return loader;
    }

    @Override
    public Loader forVerification() {
        return again(body);
    }

    @Override
    public void refused(KeyInCache key, @Nullable Object value, UnstorableValueException reason) {
        plan.problems().unstorable(reason, plan.manager().getCache(key.cache().name()), key.given(), value);
    }

    @Override
    public void failureHidden(String consequence, Throwable failure) {
        plan.problems().hiddenFailure(consequence, failure);
    }
}
