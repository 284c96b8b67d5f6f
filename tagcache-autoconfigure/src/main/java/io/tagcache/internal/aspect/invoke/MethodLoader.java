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
import io.tagcache.internal.core.loading.ReadResult;
import io.tagcache.internal.integration.security.SubscriberUser;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Runs an annotated method for the core, and says what is to become of its result. One is made for each run of a call. */
final class MethodLoader implements Loader {

    private final MethodPlan plan;
    private final List<WantedValue> wanted;
    private final Binding binding;
    private final MethodBody body;
    private final boolean inBackground;

    /** How the method's last run ended. The call's steps follow one another, so this needs no lock. */
    private @Nullable Outcome lastRun;

    MethodLoader(MethodPlan plan, List<WantedValue> wanted, Binding binding, MethodBody body) {
        this(plan, wanted, binding, body, false);
    }

    private MethodLoader(
            MethodPlan plan, List<WantedValue> wanted, Binding binding, MethodBody body, boolean inBackground) {
        this.plan = plan;
        this.wanted = wanted;
        this.binding = binding;
        this.body = body;
        this.inBackground = inBackground;
    }

    /** Asks the core for the wanted values. The arguments are those of {@link ReadRequest}. */
    CompletableFuture<ReadResult> request(@Nullable CacheCore putsInto, boolean alwaysLoads, CallContext call) {
        List<ReadRequest.Wanted> values = new ArrayList<>(wanted.size());
        for (int i = 0; i < wanted.size(); i++) {
            values.add(wanted.get(i).request());
        }
        return plan.manager().read(new ReadRequest(values, this, putsInto, alwaysLoads), call);
    }

    /** {@return the outcome of the method's own run, if that is how the request ended, or else null} */
    @SuppressWarnings("ReferenceEquality")
    @Nullable
    Outcome ownOutcome(ReadResult result) {
        return lastRun != null && lastRun.error() == result.failure() ? lastRun : null;
    }

    @Override
    public CompletableFuture<Computed> load(List<Integer> missing, Load load, CallContext call) {
        List<String> known = new ArrayList<>();
        missing.forEach(position -> known.addAll(wanted.get(position).tags().known()));
        boolean runsLater = inBackground || !plan.adapter().isBlocking();
        if (runsLater && spoilIfKeysChanged(missing, load) && inBackground) {
            return completedFuture(binding.describe(
                    missing, Outcome.failed(new CancellationException("Its key came out differently")), load));
        }
        plan.manager().derivedTags().beforeMethod(load, known);
        return call.resumeAfterMethod(body.call(binding.invocationFor(missing), load))
                .thenApply(outcome -> {
                    lastRun = outcome;
                    if (inBackground) {
                        // The caller has gone on, and may have been changing the arguments meanwhile.
                        spoilIfKeysChanged(missing, load);
                    }
                    Computed loaded = binding.describe(missing, outcome, load);
                    plan.manager()
                            .derivedTags()
                            .endLoad(
                                    load,
                                    loaded,
                                    plan.policy().derived(),
                                    !plan.adapter().isBlocking());
                    return loaded;
                });
    }

    private boolean spoilIfKeysChanged(List<Integer> missing, Load load) {
        boolean changed = !binding.isInCallersScope()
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
        return new MethodLoader(plan, wanted, binding.forReload(), body.detached(), true);
    }

    @Override
    public Loader forVerification() {
        return new MethodLoader(plan, wanted, binding.forReload(), body);
    }

    @Override
    public void refused(KeyInCache key, @Nullable Object value, UnstorableValueException reason) {
        plan.problems().unstorable(reason, plan.manager().getCache(key.cache().name()), key.given(), value);
    }

    @Override
    public void failureHidden(String consequence, Throwable failure) {
        plan.problems().hiddenFailure(consequence, failure);
    }

    /** How the wanted values relate to the method's arguments and its result. */
    interface Binding {

        MethodInvocation invocationFor(List<Integer> missing);

        Computed describe(List<Integer> missing, Outcome outcome, Load load);

        /** {@return whether this thread is in the scope that the call's puts are for} */
        default boolean isInCallersScope() {
            return true;
        }

        /** {@return the binding for a background reload or a verification, which shares no state with the call} */
        Binding forReload();
    }
}
