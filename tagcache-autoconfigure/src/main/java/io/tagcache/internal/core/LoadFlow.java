package io.tagcache.internal.core;

import io.tagcache.internal.core.CallContext.Participation;
import io.tagcache.internal.core.KeyLookup.State;
import io.tagcache.internal.store.EntryKey;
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
 * the store, it gives those that missed to one {@link LoaderRun}. It does so before it waits for any other caller, so
 * overlapping batches cannot wait for each other. However it ends, it releases all that it holds.
 */
public final class LoadFlow {

    final CallContext call;
    final LoadRequest request;
    private final ValueLookup[] values;
    private final CompletableFuture<LoadResult> ended = new CompletableFuture<>();

    /** The parts of the flow that have not ended: one for its lookups, and one for each run of the loader. */
    private int openParts = 1;

    private boolean hasRunLoader;
    private @Nullable Throwable failure;

    /** The current wait for other callers, which a failure cuts short. */
    private @Nullable CompletableFuture<Object> wait;

    /** The last failure that this call has found that it shares, or does not. All the keys of a batch see the same one. */
    private InFlightLoad.@Nullable Failure judged;

    private boolean sharesJudged;

    private LoadFlow(LoadRequest request, CallContext call, ValueLookup[] values) {
        this.request = request;
        this.call = call;
        this.values = values;
        call.canLoad = loads() || InterceptedCall.isCurrent();
    }

    /** Runs a request. The future completes on the call's executor, and never fails. */
    public static CompletableFuture<LoadResult> run(LoadRequest request, CallContext call) {
        ValueLookup[] values = new ValueLookup[request.wanted().size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = new ValueLookup(i, request.wanted().get(i));
        }
        LoadFlow flow = new LoadFlow(request, call, values);
        Verifier verifier = call.engine.verifier;
        return verifier == null ? flow.run() : verifier.run(flow, values);
    }

    /** Runs a new flow for some of this one's values, with no verification. */
    CompletableFuture<LoadResult> again(List<ValueLookup> some, Loader loader) {
        ValueLookup[] anew = some.stream()
                .map(value -> new ValueLookup(value.index, value.wanted))
                .toArray(ValueLookup[]::new);
        return new LoadFlow(new LoadRequest(request.wanted(), loader, null, false), call, anew).run();
    }

    CompletableFuture<LoadResult> run() {
        proceed(List.of(), null);
        return ended;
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
        if (call.isCancelled() || (waiting && call.gaveUp.isDone())) {
            fail(call.gaveUp.join());
        }
        if (failure == null && !asking.isEmpty()) {
            CompletableFuture<?> answers = call.engine.sendTogether(asking, KeyLookup::send);
            call.waitInPlace(answers);
            call.whenAnswered(answers, error -> proceed(asking, error));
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
        LoaderRun run = new LoaderRun(this, missing);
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
        waits.add(call.gaveUp);
        wait = CompletableFuture.anyOf(waits.toArray(CompletableFuture[]::new));
        call.limitWait(wait, until);
        call.whenAnswered(wait, cutShort -> proceed(List.of(), null));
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
            track(new StandIns(this, lookup.failure).cover(List.of(value)));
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

    private LoadResult result() {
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
                call.engine.threads.reloads.execute(call.inCallersContext(() -> reload(due)));
            } catch (RuntimeException | Error e) {
                loader().failureHidden(StandIns.NOT_REFRESHED, e);
            }
        }
        return new LoadResult(results, failure);
    }

    /** Reloads hits on this thread, outside their caller's load and transaction. No caller waits for the result. */
    private void reload(List<ValueLookup> due) {
        Loader loader = loader().inBackground();
        CallContext background = call.engine.blockingCall(Participation.NONE);
        LoadFlow flow = new LoadFlow(
                new LoadRequest(request.wanted(), loader, null, false), background, new ValueLookup[due.size()]);
        for (int i = 0; i < due.size(); i++) {
            ValueLookup served = due.get(i);
            KeyLookup found = Objects.requireNonNull(served.last());
            ValueLookup again = new ValueLookup(served.index, served.wanted);
            KeyLookup refresh = new KeyLookup(flow, served.wanted, found.key, true);
            flow.values[i] = again;
            again.add(refresh);
            refresh.startRefresh(Objects.requireNonNull(found.hit));
        }
        Throwable error = background.await(flow.run()).failure();
        if (error != null) {
            loader.failureHidden(StandIns.NOT_REFRESHED, error);
        }
    }

    boolean loads() {
        return request.loader() != null;
    }

    Loader loader() {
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
                            .map(CacheKey::key)
                            .collect(Collectors.toSet())
                            .containsAll(failed.keys());
        }
        return sharesJudged;
    }
}
