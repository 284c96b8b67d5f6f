package io.tagcache.internal.core.loading;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.Hit;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.loading.InFlightLoad.NoValue;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.transaction.StagedEntry;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The way from one key to a hit or to a permit to load, as a state machine. It looks in the caller's transaction, the near
 * cache and the store. On a miss, callers take turns at two levels: on this node in an {@link InFlightLoad}, and across
 * nodes by the load lock.
 *
 * <p>{@link ReadFlow} drives it: {@link #send} and then {@link #receive} in a state that asks the store, so that a batch
 * can send for all its keys together, and {@link #receive} alone once a wait is over.
 */
final class KeyLookup {

    private static final long FIRST_POLL = MICROSECONDS.toNanos(200);
    private static final long LONGEST_POLL = MILLISECONDS.toNanos(50);

    enum State {
        /** Catching up with the log, to learn whether what the caller's own transaction staged is still valid. */
        CHECKING_STAGED,
        /** Reading the entry from the store. */
        READING,
        /** Reading the entry as a member of the in-flight load, and taking the load lock if it is missing. */
        CLAIMING,
        /** Taking the stamp for a load that takes no turn. */
        STAMPING,
        /** Waiting for another caller's load, on this node or another. */
        WAITING,
        /** Ended with a {@link #hit}. */
        HIT,
        /** Ended with a load to run: under a {@link #permit} if it is to be stored, and beside a hit that is due for a refresh. */
        MUST_LOAD,
        /** Ended with a miss, for a caller that only reads. */
        ABSENT,
        /** Ended with the {@link #failure} of another caller's load. */
        FAILED
    }

    final KeyInCache key;
    State state = State.READING;

    @Nullable
    Hit hit;

    @Nullable
    LoadPermit permit;

    @Nullable
    Throwable failure;

    /** Whether the hit is due for a refresh that is to run in the background. */
    boolean dueInBackground;

    /** The report of the in-flight load that the lookup waits for, while it is waiting. */
    @Nullable
    CompletableFuture<InFlightLoad.Report> report;

    /** The time at which a lookup that is waiting goes on without a report. */
    long waitsUntil;

    private final Store store;
    private final Lookups lookups;
    private final ReadFlow flow;
    private final CallContext call;
    private final CacheCore cache;
    private final ReadRequest.Wanted wanted;
    private final EntryPolicy policy;
    private final boolean reentrant;
    private boolean takesTurns;

    /** The token of what lies under the key and is of no use to this caller. */
    private long rejected = Header.NO_TOKEN;

    /** The in-flight load that this lookup waits for or is a member of, until its permit takes over. */
    private @Nullable InFlightLoad joined;

    private boolean member;
    private boolean waited;

    private boolean loadsIfLocked;
    private @Nullable StoreRead read;
    private @Nullable CompletableFuture<Stamp> stamp;

    private int failuresSeen;

    /** With {@code mayTakeTurns} false, a miss is loaded at once, with no lock. */
    KeyLookup(
            Store store,
            Lookups lookups,
            ReadFlow flow,
            ReadRequest.Wanted wanted,
            KeyInCache key,
            boolean mayTakeTurns) {
        this.store = store;
        this.lookups = lookups;
        this.flow = flow;
        this.call = flow.call;
        this.key = key;
        this.cache = key.cache();
        this.wanted = wanted;
        this.policy = wanted.policy();
        this.reentrant = call.enclosingLoad() != null && call.enclosingLoad().isLoading(key.key());
        // A transaction may hold database locks that the loader whom it would wait for needs.
        this.takesTurns = mayTakeTurns && policy.exclusive() && call.transaction() == null && !reentrant;
    }

    void start() {
        if (call.transaction() != null && call.transaction().staged(key.key()) != null) {
            state = State.CHECKING_STAGED;
        } else if (!found(cache.reader().near(key.key(), policy, call))) {
            InFlightLoad other = takesTurns && cache.reader().expectsMiss(key.key()) ? beginTurn() : null;
            if (other != null && other.isQuickerThanARead()) {
                follow(other);
            }
        }
    }

    /** Starts from a hit that is to be reloaded, unless some other caller is doing that. It never waits for one. */
    void startRefresh(Hit old) {
        hit = old;
        rejected = old.header().token();
        state = State.HIT;
        beginTurn();
    }

    boolean asksStore() {
        return state.compareTo(State.WAITING) < 0;
    }

    boolean hasWaitedEnough() {
        return state == State.WAITING
                && (Objects.requireNonNull(report).isDone() || System.nanoTime() - waitsUntil >= 0);
    }

    CompletableFuture<?> send() {
        if (state == State.READING) {
            read = lookups.read(key.key(), wanted.tags());
            return read.send();
        }
        stamp = store.stamp();
        if (state != State.CLAIMING) {
            return stamp;
        }
        read = lookups.claim(key.key(), rejected);
        return stamp.isDone() ? read.send() : CompletableFuture.allOf(stamp, read.send());
    }

    void receive() {
        switch (state) {
            case CHECKING_STAGED -> receiveStaged();
            case READING -> receiveRead(Objects.requireNonNull(read));
            case CLAIMING -> receiveClaim(Objects.requireNonNull(read));
            case STAMPING -> grantPermit(Store.NO_LOCK);
            default -> wakeUp(Objects.requireNonNull(joined), Objects.requireNonNull(report));
        }
    }

    /** Releases whatever the lookup holds, so that nobody waits for it. */
    void abandon() {
        if (read != null) {
            lookups.abandon(read);
        }
        if (permit != null) {
            permit.release(NoValue.GAVE_UP);
        }
        leave(NoValue.GAVE_UP);
    }

    private void receiveStaged() {
        StagedEntry own = Objects.requireNonNull(call.transaction()).staged(key.key());
        hit = own == null ? null : cache.reader().staged(own, stamp(), policy, call);
        if (!found(hit)) {
            state = State.READING;
        }
    }

    private void receiveRead(StoreRead answered) {
        Found answer = answered.send().join();

        if (answered.sentAt - call.arrivedAt() < 0) {
            // An eviction may have returned since it was sent. The near cache can tell; or else the key is read again.
            cache.reader().keepFound(key.key(), answer.entry(), answered.asOf);
            found(cache.reader().near(key.key(), policy, call));
        } else if (!found(take(answer, answered))) {
            missed();
        }
        lookups.forget(answered);
        read = null;
    }

    private void receiveClaim(StoreRead answered) {
        Found answer = answered.send().join();
        Hit current = take(answer, answered);
        Entry entry = answer.entry();
        if (entry != null) {
            // An entry that is of no use is rejected in the next claim.
            if (current != null) {
                leave(new InFlightLoad.Value(entry, null, answered.sentAt, true));
                found(current);
            }
        } else if (answer.state() == Found.State.MISSING) {
            grantPermit(answered.lock);
        } else if (hit != null) {
            leave(NoValue.GAVE_UP);
            state = State.HIT;
        } else if (answer.state() == Found.State.UNAVAILABLE
                || loadsIfLocked
                || Objects.requireNonNull(joined).takeTurnFromOtherNode(2 * LONGEST_POLL)) {
            grantPermit(Store.NO_LOCK);
        } else {
            waitFor(
                    joined.nextReport(),
                    Math.max(FIRST_POLL, Math.min(LONGEST_POLL, (System.nanoTime() - call.arrivedAt()) / 4)));
        }
        read = null;
    }

    private @Nullable Hit take(Found answer, StoreRead answered) {
        if (answer.state() != Found.State.UNAVAILABLE) {
            rejected = answer.token();
        }
        Hit taken = cache.reader().stored(key.key(), answer, answered.asOf, answered.isShared(), policy, call);
        // A refresh has counted its hit already.
        return hit == null ? cache.reader().count(taken) : taken;
    }

    /** Ends with the hit, if it is one; or goes on to refresh it, if that is due and falls to this caller. */
    private boolean found(@Nullable Hit candidate) {
        if (candidate == null) {
            return false;
        } else if (candidate.detached()) {
            // The entry is good for other callers, so this one takes no turn and stores nothing.
            cache.counters().misses().increment();
            hit = null;
            state = flow.loads() ? State.MUST_LOAD : State.ABSENT;
            return true;
        }
        boolean due = hit == null
                && !reentrant
                && policy.isDueForRefresh(candidate.header())
                && cache.mayRefresh(candidate.header().token());
        hit = candidate;
        state = State.HIT;
        dueInBackground = due && policy.refreshInBackground();
        if (due && !dueInBackground) {
            startRefresh(candidate);
        }
        return true;
    }

    private void missed() {
        if (!flow.loads()) {
            cache.counters().misses().increment();
            call.inherit(key.key(), key.key().impliedTags(), null);
            if (call.enclosingLoad() != null) {
                call.enclosingLoad().inherit(key.aliasTags(policy), null);
            }
            state = State.ABSENT;
        } else if (!takesTurns) {
            state = State.STAMPING;
        } else {
            InFlightLoad other = beginTurn();
            if (other != null) {
                follow(other);
            }
        }
    }

    /** Begins the key's in-flight load as its first member, or else returns the one that is under way. */
    private @Nullable InFlightLoad beginTurn() {
        InFlightLoad own = lookups.newLoad(key.key(), hit != null);
        InFlightLoad other = own.begin();
        if (other == null) {
            joined = own;
            member = true;
            state = State.CLAIMING;
        }
        return other;
    }

    private void follow(InFlightLoad other) {
        CompletableFuture<InFlightLoad.Report> first = other.addWaiter();
        if (first == null) {
            state = State.READING;
        } else {
            joined = other;
            member = false;
            waitForTurn(other, first);
        }
    }

    /**
     * After a failure one caller tries again. Each further failure that cannot be shared lets in one more at a time,
     * since callers who must each run the method would wait too long if they went one by one.
     */
    private void waitForTurn(InFlightLoad other, CompletableFuture<InFlightLoad.Report> next) {
        // A call that has lost its thread leaves the loading to others for as long as there are any.
        boolean byTime = !call.hasLostItsThread();
        if (other.admit(next, Math.max(1, failuresSeen), byTime)) {
            member = true;
            // The first member is still loading or watching the lock, and this caller has a turn of its own.
            loadsIfLocked = other.hasSeveralMembers();
            state = State.CLAIMING;
        } else {
            if (other.mayNeedWaitingThreads()) {
                call.letThreadGo();
            }
            waitFor(next, byTime ? other.nanosToNextTurn() : other.patience());
        }
    }

    private void waitFor(CompletableFuture<InFlightLoad.Report> next, long nanos) {
        if (!waited) {
            waited = true;
            cache.counters().lockWaits().increment();
        }
        report = next;

        waitsUntil = System.nanoTime() + nanos;
        state = State.WAITING;
    }

    private void wakeUp(InFlightLoad inFlight, CompletableFuture<InFlightLoad.Report> awaitedReport) {
        InFlightLoad.Report told = awaitedReport.getNow(new InFlightLoad.Report(NoValue.GAVE_UP, awaitedReport));
        InFlightLoad.Ending ended = told.ending();
        Hit shared = ended instanceof InFlightLoad.Value value ? takeShared(value) : null;
        if (ended == NoValue.PRIVATE || ended instanceof InFlightLoad.Failure) {
            failuresSeen++;
        }
        if ((failuresSeen > 1 || call.hasLostItsThread())
                && ended instanceof InFlightLoad.Failure failed
                && flow.shares(failed)) {
            leave(NoValue.GAVE_UP);
            cache.counters().misses().increment();
            failure = failed.error();
            state = State.FAILED;
        } else if (shared != null || told.next() == null) {
            leave(NoValue.GAVE_UP);
            takesTurns = ended != NoValue.UNCACHEABLE;
            if (!found(shared)) {
                state = takesTurns ? State.READING : State.STAMPING;
            }
        } else if (member) {
            state = State.CLAIMING;
        } else {
            waitForTurn(inFlight, told.next());
        }
    }

    /** A caller that came too late for another's value looks in the near cache. */
    private @Nullable Hit takeShared(InFlightLoad.Value value) {
        return call.arrivedAt() - value.validAt() < 0
                ? cache.reader().shared(key.key(), value.entry(), value.stamp(), policy, call)
                : cache.reader().near(key.key(), policy, call);
    }

    private Stamp stamp() {
        return Objects.requireNonNull(stamp).join();
    }

    private void grantPermit(long lock) {
        permit = new LoadPermit(store, key, call, stamp(), rejected, lock, joined, reentrant);
        joined = null;
        state = State.MUST_LOAD;
        if (hit == null) {
            cache.counters().misses().increment();
        }
    }

    private void leave(InFlightLoad.Ending how) {
        if (joined != null && member) {
            joined.leave(how);
        } else if (joined != null) {
            joined.removeWaiter();
        }
        joined = null;
        loadsIfLocked = false;
    }
}
