package io.tagcache.internal.core.loading;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.Hit;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.loading.KeyLookup.State;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Store;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The one way from keys to values: look up, load what is missing once, and fill. Every read that is not a near hit comes
 * through {@link #run}, whether it is single or a batch, blocking or async, annotated or programmatic.
 *
 * <p>The flow moves the lookups of all its keys in step, so that each round is one round trip. When none has more to ask
 * the store, it gives those that missed to one {@link LoadAndStore}. It does so before it waits for any other caller, so
 * overlapping batches cannot wait for each other. However it ends, it releases all that it holds.
 */
public final class ReadFlow {

    final CallContext call;
    final ReadRequest request;
    private final ReadFlows flows;
    private final Store store;
    private final Lookups lookups;
    private final ValueLookup[] values;
    private final CompletableFuture<ReadResult> ended = new CompletableFuture<>();

    /** The parts of the flow that have not ended: one for its lookups, and one for each run of the loader. */
    private int openParts = 1;

    private boolean hasRunLoader;
    private @Nullable Throwable failure;

    /** The current wait for other callers, which a failure cuts short. */
    private @Nullable CompletableFuture<Object> wait;

    /** The last failure that this call has found that it shares, or does not. All the keys of a batch see the same one. */
    private InFlightLoad.@Nullable Failure judged;

    private boolean sharesJudged;

    ReadFlow(
            ReadFlows flows,
            Store store,
            Lookups lookups,
            ReadRequest request,
            CallContext call,
            ValueLookup[] values) {
        this.flows = flows;
        this.store = store;
        this.lookups = lookups;
        this.request = request;
        this.call = call;
        this.values = values;
        if (loads()) {
            call.expectLoad();
        }
    }

    /** Runs the request. The future completes on the call's executor, and never fails. */
    public CompletableFuture<ReadResult> run() {
        proceed(List.of(), null);
        return ended;
    }

    /** Runs a new flow for the values at some positions of this one's request. */
    public CompletableFuture<ReadResult> again(List<Integer> positions, Loader loader) {
        ValueLookup[] anew = positions.stream()
                .map(index -> new ValueLookup(index, request.wanted().get(index)))
                .toArray(ValueLookup[]::new);
        return flows.of(new ReadRequest(request.wanted(), loader, null, false), call, anew)
                .run();
    }

    /** Returns how the values that have a key were looked up, once the flow has ended. */
    public List<LookedUp> lookedUp() {
        List<LookedUp> all = new ArrayList<>(values.length);
        for (ValueLookup value : values) {
            KeyLookup last = value.last();
            if (last != null) {
                all.add(new LookedUp(value.index, last.key, value.wanted.policy(), last.hit, last.state == State.HIT));
            }
        }
        return all;
    }

    public CallContext call() {
        return call;
    }

    public ReadRequest request() {
        return request;
    }

    KeyLookup lookUp(ReadRequest.Wanted wanted, KeyInCache key, boolean mayTakeTurns) {
        return new KeyLookup(store, lookups, this, wanted, key, mayTakeTurns);
    }

    /** Takes in the answers of the last round, and goes on. Once the lookups have ended, in any way, it releases what they hold. */
    private void proceed(List<KeyLookup> answered, @Nullable Throwable error) {
        try {
            if (error != null) {
                fail(CallContext.unwrap(error));
            } else {
                for (int i = 0; i < answered.size(); i++) {
                    answered.get(i).receive();
                }
                if (advance()) {
                    return;
                }
            }
        } catch (RuntimeException | Error e) {
            fail(e);
        }
        for (ValueLookup value : values) {
            if (!value.settled) {
                value.abandon();
            }
        }
        partEnded();
    }

    /** Starts a round of requests, or else a run of the loader and a wait for other callers. Returns whether a next step follows. */
    private boolean advance() {
        List<KeyLookup> asking = new ArrayList<>(0);
        boolean missing = false;
        boolean waiting = false;
        for (ValueLookup value : values) {
            if (value.settled) {
                continue;
            }
            KeyLookup lookup = value.advance(this);
            if (lookup != null && lookup.asksStore()) {
                asking.add(lookup);
            } else if (lookup != null && lookup.state == State.WAITING) {
                waiting = true;
            } else if (lookup == null || lookup.state == State.MUST_LOAD || request.alwaysLoads()) {
                missing = true;
            } else {
                settle(value, lookup);
            }
        }
        if (call.isCancelled() || (waiting && call.gaveUp().isDone())) {
            fail(call.gaveUp().join());
        }
        if (failure == null && !asking.isEmpty()) {
            CompletableFuture<?> answers = store.together(asking, KeyLookup::send);
            call.waitInPlace(answers);
            call.resume(answers).whenComplete((answered, error) -> proceed(asking, error));
            return true;
        }
        if (failure == null && (missing || (request.alwaysLoads() && !hasRunLoader))) {
            loadMissing();
        }
        if (failure != null || !waiting) {
            return false;
        }
        waitForOthers();
        return true;
    }

    /** Gives the loader every value that is neither settled nor waiting for another caller's load. */
    private void loadMissing() {
        List<ValueLookup> missing = new ArrayList<>();
        for (ValueLookup value : values) {
            if (!value.settled && !value.isWaiting()) {
                missing.add(value);
            }
        }
        LoadAndStore run = new LoadAndStore(flows, store, this, missing);
        missing.forEach(value -> value.settled = true);
        hasRunLoader = true;
        track(run.run());
    }

    /** Goes on when the first of the lookups that are left has a report, or has waited long enough. */
    private void waitForOthers() {
        List<CompletableFuture<?>> waits = new ArrayList<>();
        long until = 0;
        for (ValueLookup value : values) {
            if (!value.settled) {
                KeyLookup lookup = Objects.requireNonNull(value.last());
                until = waits.isEmpty() || lookup.waitsUntil - until < 0 ? lookup.waitsUntil : until;
                waits.add(Objects.requireNonNull(lookup.report));
            }
        }
        waits.add(call.gaveUp());
        wait = CompletableFuture.anyOf(waits.toArray(CompletableFuture[]::new));
        call.limitWait(wait, until);
        call.resume(wait).whenComplete((report, cutShort) -> proceed(List.of(), null));
    }

    /** Acts on a lookup that has ended with nothing to load. */
    private void settle(ValueLookup value, KeyLookup lookup) {
        value.abandon();
        value.settled = true;
        if (lookup.hit != null) {
            value.value = lookup.hit.value();
        } else if (lookup.failure != null) {
            // What the failed load had read is not known here, so nothing that is built on its failure is cached.
            call.spoilEnclosingLoad();
            track(new FailureFallback(store, this, lookup.failure, flows.kindOf(lookup.failure, call))
                    .cover(List.of(value)));
        }
    }

    private void track(CompletableFuture<?> part) {
        openParts++;
        part.whenComplete((done, error) -> {
            if (error != null) {
                fail(CallContext.unwrap(error));
            }
            partEnded();
        });
    }

    /** Makes the call fail, unless it has failed already. */
    void fail(Throwable error) {
        if (failure == null) {
            failure = error;
        }
        if (wait != null) {
            wait.cancel(false);
        }
    }

    private void partEnded() {
        if (--openParts == 0) {
            ended.complete(result());
        }
    }

    private ReadResult result() {
        List<@Nullable Object> results = new ArrayList<>(values.length);
        List<ValueLookup> due = new ArrayList<>();
        for (ValueLookup value : values) {
            results.add(value.value);
            KeyLookup last = value.last();
            if (last != null && last.dueInBackground && !request.alwaysLoads()) {
                due.add(value);
            }
        }
        if (!due.isEmpty()) {
            try {
                call.runInBackground(background -> reload(due, background));
            } catch (RuntimeException | Error e) {
                loader().failureHidden(FailureFallback.NOT_REFRESHED, e);
            }
        }
        return new ReadResult(results, failure);
    }

    /** Reloads hits on this thread, outside their caller's load and transaction. No caller waits for the result. */
    private void reload(List<ValueLookup> due, CallContext background) {
        Loader loader = loader().inBackground();

        ReadFlow flow = flows.of(
                new ReadRequest(request.wanted(), loader, null, false), background, new ValueLookup[due.size()]);
        for (int i = 0; i < due.size(); i++) {
            ValueLookup served = due.get(i);
            KeyLookup found = Objects.requireNonNull(served.last());
            ValueLookup again = new ValueLookup(served.index, served.wanted);
            KeyLookup refresh = flow.lookUp(served.wanted, found.key, true);
            flow.values[i] = again;
            again.add(refresh);
            refresh.startRefresh(Objects.requireNonNull(found.hit));
        }
        Throwable error = background.await(flow.run()).failure();
        if (error != null) {
            loader.failureHidden(FailureFallback.NOT_REFRESHED, error);
        }
    }

    public boolean loads() {
        return request.loader() != null;
    }

    public Loader loader() {
        return Objects.requireNonNull(request.loader());
    }

    /** A caller that runs its method anyway gains nothing by waiting for another's. */
    boolean takesTurns() {
        return loads() && !request.alwaysLoads();
    }

    /** Returns the keys that this call is loading or waiting for. If its method asks for one, it must not wait for itself. */
    Set<EntryKey> unresolvedKeys() {
        Set<EntryKey> keys = new HashSet<>();
        for (ValueLookup value : values) {
            for (KeyLookup lookup : value.lookups) {
                if (lookup.state != State.HIT) {
                    keys.add(lookup.key.key());
                }
            }
        }
        return keys;
    }

    /** Returns whether this call would have made the load that failed. */
    @SuppressWarnings("ReferenceEquality")
    boolean shares(InFlightLoad.Failure failed) {
        if (failed != judged) {
            judged = failed;
            sharesJudged = failed.method().equals(loader().method())
                    && request.wanted().stream()
                            .flatMap(wanted -> wanted.keys().stream())
                            .map(KeyInCache::key)
                            .collect(Collectors.toSet())
                            .containsAll(failed.keys());
        }
        return sharesJudged;
    }

    /**
     * How the lookup of one value ended.
     *
     * @param position its position in the request
     * @param key the last key that it was looked for under
     * @param policy how it is kept
     * @param hit what was found, if anything
     * @param served whether the caller got that, rather than the result of a refresh
     */
    public record LookedUp(
            int position,
            KeyInCache key,
            EntryPolicy policy,
            @Nullable Hit hit,
            boolean served) {}
}
