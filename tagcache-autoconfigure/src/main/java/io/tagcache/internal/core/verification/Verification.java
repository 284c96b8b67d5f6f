package io.tagcache.internal.core.verification;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tagcache.StaleValueException;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Collected;
import io.tagcache.internal.core.dependencies.Doubt.Excuse;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.Verdict;
import io.tagcache.internal.core.evicting.Evictor;
import io.tagcache.internal.core.loading.Computed;
import io.tagcache.internal.core.loading.Loader;
import io.tagcache.internal.core.loading.ReadFlow;
import io.tagcache.internal.core.loading.ReadFlows;
import io.tagcache.internal.core.loading.ReadResult;
import io.tagcache.internal.core.verification.Verifier.Check;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares some hits of one call with what their method returns now. Its steps run on the call's executor.
 *
 * <p>A result that differs from its entry is not yet stale. The verification pauses, for a write that has committed to
 * evict, and runs the method again. The entry is stale if two runs in a row agree and the log shows none of its tags.
 * It is then evicted and loaded anew. An open intent with one of those tags gives its eviction some time to arrive, and no
 * more: it may name a whole table of which another row is being written, or be kept open for the node's next write.
 *
 * <p>Every hit inside those runs is verified too. If one is stale, it is the one that is reported: its eviction also
 * evicts the entries that were built from it, which explains their difference.
 */
final class Verification implements Load.EnclosingVerification {

    /** How long a write that announces no intent has for its eviction. */
    private static final long PAUSE_MILLIS = 200;

    /** One change between two runs may be a write. A method that changes twice is taken to change on every run. */
    private static final int MOST_CHANGES = 2;

    private final Verifier verifier;
    private final ReadFlows flows;
    private final Store store;
    private final NearCache near;
    private final Values codec;
    private final Evictor evictor;
    private final ReadFlow flow;
    private final CallContext call;
    private final Loader loader;
    private final List<Check> checks;

    /** What the caller gets. */
    private final List<@Nullable Object> values = new ArrayList<>();

    private final @Nullable Verification enclosing;

    /** From before the hits were found, and before any data that the caller's transaction may see. */
    private final Stamp stamp;

    /** The first stale entry, here or in a nested call, whose exception a method in between must not get to swallow. */
    private volatile @Nullable StaleValueException stale;

    /** Whether a nested hit differed inside a transaction. If that was the method's own, a second run can report it. */
    private volatile boolean awaitsCommit;

    private boolean derivesTags;

    /** When the newest value was made that a run used and that may change with no eviction, if it used one. */
    private @Nullable Long unverifiedAt;

    Verification(
            Verifier verifier,
            ReadFlows flows,
            Store store,
            NearCache near,
            Values codec,
            Evictor evictor,
            ReadFlow flow,
            List<Check> checks) {
        this.flows = flows;
        this.store = store;
        this.near = near;
        this.codec = codec;
        this.evictor = evictor;
        this.verifier = verifier;
        this.flow = flow;
        this.call = flow.call();
        this.loader = flow.loader().forVerification();
        this.checks = checks;
        this.enclosing = around(call);
        this.stamp = call.oldest(call.arrivedAfter());
    }

    /** Returns the verification whose run of a method is making the call, if any. */
    static @Nullable Verification around(CallContext call) {
        Load load = call.enclosingLoad();
        return load == null ? null : (Verification) load.verification();
    }

    /** Gives the call's result, with fresh values for the entries that have gone. The future never fails. */
    CompletableFuture<ReadResult> run(ReadResult served) {
        values.addAll(served.values());
        return completedFuture(true)
                .thenCompose(begun -> compare(checks, 1))
                .thenCompose(decided -> replace())
                .exceptionally(error -> new ReadResult(values, CallContext.unwrap(error)));
    }

    synchronized void usedUnverified(long madeAt) {
        if (unverifiedAt == null || madeAt - unverifiedAt > 0) {
            unverifiedAt = madeAt;
        }
    }

    private synchronized boolean usedUnverifiedAfter(Header header) {
        return unverifiedAt != null && unverifiedAt - header.storedAt() > 0;
    }

    /** Runs the method for the checks that have no verdict yet, until all have one. */
    private CompletableFuture<Boolean> compare(List<Check> open, int run) {
        Load load = flows.beginLoad(
                call, open.stream().map(check -> check.key.key()).toList(), this);
        derivesTags = load.reads() != null;
        return loader.load(open.stream().map(check -> check.position).toList(), load, call)
                .whenComplete((loaded, error) -> {
                    if (error != null) {
                        load.end(null);
                    }
                })
                .thenCompose(loaded -> judge(open, loaded, isInDoubt(load.end(null)), run))
                .thenCompose(decided -> {
                    List<Check> left = IntStream.range(0, open.size())
                            .filter(i -> !decided.get(i))
                            .mapToObj(open::get)
                            .toList();
                    return left.isEmpty() || call.isCancelled()
                            ? completedFuture(true)
                            : pause().thenCompose(paused -> compare(left, run + 1));
                });
    }

    /** Returns whether a result may change with no eviction, or rests on data that the cache is not meant to show. */
    private static boolean isInDoubt(Collected collected) {
        return collected.hasDoubt(Excuse.NOTHING) || collected.hasDoubt(Excuse.TTL) || collected.expiresAt() != null;
    }

    /** Takes the results of one run, and gives for each check whether it has ended. */
    private CompletableFuture<List<Boolean>> judge(List<Check> open, Computed loaded, boolean spoiled, int run) {
        Throwable failure = loaded.failure();
        FreshResult gone = failure == null || open.size() > 1 ? null : FreshResult.ofFailure(failure, flows);
        if (failure instanceof Error error) {
            throw error;
        } else if (failure != null && gone == null && !call.isCancelled()) {
            loader.failureHidden("its hit is not verified", failure);
        }
        List<CompletableFuture<Boolean>> decided = new ArrayList<>();
        for (int i = 0; i < open.size(); i++) {
            Check check = open.get(i);
            Object result = loaded.values().get(i).value();
            if (enclosing != null
                    && Objects.requireNonNull(call.enclosingLoad()).isLoading(check.key.key())) {
                // The entry is that of an enclosing method, whose own verification needs this outcome.
                values.set(check.position, result);
                decided.add(failure == null ? completedFuture(true) : CompletableFuture.failedFuture(failure));
            } else if (failure == null) {
                decided.add(judge(check, FreshResult.of(result, codec), spoiled, run));
            } else {
                // The exception has rolled the method's own transaction back, which spoils any load.
                decided.add(judge(check, gone, false, run));
            }
        }
        return Futures.all(decided);
    }

    /** Takes one run's result for a hit, which is null if it cannot be compared, and gives whether there is a verdict. */
    private CompletableFuture<Boolean> judge(Check check, @Nullable FreshResult fresh, boolean spoiled, int run) {
        if (fresh == null) {
            return decide(check, Verdict.INCONCLUSIVE);
        }
        String difference = fresh.differenceFrom(new FreshResult(check.hit.value(), null));
        FreshResult previous = check.differing;
        Header header = check.hit.header();
        if (difference == null) {
            return run == 1 && awaitsCommit
                    ? completedFuture(false)
                    : decide(check, previous == null ? Verdict.MATCH : Verdict.INCONCLUSIVE);
        } else if (!stamp.isKnown() || spoiled || usedUnverifiedAfter(header)) {
            return decide(check, Verdict.INCONCLUSIVE);
        } else if (isEvicted(check)) {
            return decide(check, Verdict.EVICTED);
        } else if (previous == null && verifier.mayBeOwnWrite(header, call)) {
            for (Verification outer = enclosing; outer != null; outer = outer.enclosing) {
                outer.awaitsCommit = true;
            }
            return decide(check, Verdict.INCONCLUSIVE);
        }
        check.differing = fresh;
        if (previous == null) {
            return completedFuture(false);
        }
        String change = fresh.differenceFrom(previous);
        return isExplained(check, System.nanoTime()).thenCompose(explained -> {
            if (explained) {
                return decide(check, Verdict.EVICTED);
            } else if (change == null) {
                found(verifier.reportStale(loader, check.key, header, difference));
                return decide(check, Verdict.STALE);
            } else if (++check.changes == MOST_CHANGES) {
                verifier.reportNondeterministic(loader, check.key, change);
                if (enclosing != null) {
                    enclosing.usedUnverified(header.storedAt());
                }
                return decide(check, Verdict.NONDETERMINISTIC);
            }
            return completedFuture(false);
        });
    }

    private static CompletableFuture<Boolean> decide(Check check, Verdict verdict) {
        check.verdict = verdict;
        check.key.cache().counters().count(verdict);
        return completedFuture(true);
    }

    private void found(StaleValueException report) {
        if (enclosing != null) {
            enclosing.found(report);
        } else if (stale == null) {
            stale = report;
        }
    }

    /** The intents are read before the log, because an intent is closed only after its eviction has been logged. */
    private CompletableFuture<Boolean> isExplained(Check check, long since) {
        Header header = check.hit.header();
        Set<String> ids = new HashSet<>(header.tags());
        ids.add(check.key.key().id());
        ids.add(TagIds.EVERYTHING);
        return call.resume(store.isIntended(ids))
                .thenCompose(intended -> call.resume(store.stamp()).thenCompose(now -> {
                    if (!now.isKnown() || isEvicted(check)) {
                        return completedFuture(true);
                    } else if (!intended) {
                        return completedFuture(false);
                    } else if (!(derivesTags && verifier.waitsForIntents(check)) || call.isCancelled()) {
                        return completedFuture(verifier.isNewlyInQuestion(header));
                    }
                    return verifier.hasHadTime(since)
                            ? completedFuture(false)
                            : pause().thenCompose(paused -> isExplained(check, since));
                }));
    }

    private CompletableFuture<Boolean> pause() {
        return call.resume(new CompletableFuture<Boolean>().completeOnTimeout(true, PAUSE_MILLIS, MILLISECONDS));
    }

    private boolean isEvicted(Check check) {
        return stamp.isKnown()
                && !near.notEvictedSince(
                        check.key.key().id(), check.hit.header().tags(), stamp, Set.of());
    }

    /** Evicts the stale entries at once, since a transaction may roll back, and then reads all that has gone again. */
    private CompletableFuture<ReadResult> replace() {
        List<String> staleIds = checks.stream()
                .filter(check -> check.verdict == Verdict.STALE)
                .map(check -> check.key.key().id())
                .toList();
        List<Integer> gone = checks.stream()
                .filter(check -> check.verdict == Verdict.STALE || check.verdict == Verdict.EVICTED)
                .map(check -> check.position)
                .toList();
        CompletableFuture<?> evicted = staleIds.isEmpty()
                ? completedFuture(true)
                : evictor.evictNow("stale", staleIds, List.of(), Stamp.NONE, call);
        return evicted.thenCompose(done ->
                        gone.isEmpty() ? completedFuture(new ReadResult(List.of(), null)) : flow.again(gone, loader))
                .thenApply(again -> {
                    for (int i = 0; i < gone.size(); i++) {
                        values.set(gone.get(i), again.values().get(i));
                    }
                    return new ReadResult(values, verifier.fails && stale != null ? stale : again.failure());
                });
    }
}
