package io.tagcache.internal.core.loading;

import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Stamp;
import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The loading of one missing key on this node. Its <em>members</em> compete for the load lock and run the method, and
 * the node's other callers of that key wait for an {@link Ending}. It begins with one member, and admits one more for each
 * {@code tagcache.lock.wait} that passes with no load begun, so a slow or hanging load causes no stampede.
 */
final class InFlightLoad {

    private static final long YOUNG = TimeUnit.MILLISECONDS.toNanos(10);

    private final ConcurrentMap<EntryKey, InFlightLoad> table;
    private final EntryKey key;
    private final boolean refresh;
    private final long patience;
    private final long madeAt = System.nanoTime();
    private CompletableFuture<Report> nextReport = new CompletableFuture<>();
    private long nextTurnAt;
    private int members = 1;
    private int waiters;
    private boolean closed;
    private boolean overdue;
    private boolean pending;

    /** With {@code refresh}, the key is not missing: the first member reloads an entry that others are still served. */
    InFlightLoad(ConcurrentMap<EntryKey, InFlightLoad> table, EntryKey key, boolean refresh, long patience) {
        this.table = table;
        this.key = key;
        this.refresh = refresh;
        this.patience = patience;
        this.nextTurnAt = madeAt + patience;
    }

    /** Makes this the key's in-flight load, or else returns the one that is under way. */
    @Nullable
    InFlightLoad begin() {
        return table.putIfAbsent(key, this);
    }

    /** Returns how long callers wait for a load before one more of them starts another, in nanoseconds. */
    long patience() {
        return patience;
    }

    /** Returns whether waiting for it will probably give the value sooner than a read from the store would. */
    boolean isQuickerThanARead() {
        return !refresh && System.nanoTime() - madeAt < YOUNG;
    }

    /** Adds a waiter, and returns the first report for it; or null, if the load is over. */
    synchronized @Nullable CompletableFuture<Report> addWaiter() {
        if (closed) {
            return null;
        }
        waiters++;
        return nextReport;
    }

    synchronized void removeWaiter() {
        waiters--;
        closeIf(false);
    }

    /**
     * Makes a waiter a member, if there are fewer than it would put up with or if the next turn has come.
     *
     * @param awaited the report that it waits for. One that has reports left to read may find its answer in them.
     * @param byTime whether the waiter takes a turn that has come by time
     */
    @SuppressWarnings("ReferenceEquality")
    synchronized boolean admit(CompletableFuture<Report> awaited, int mostMembers, boolean byTime) {
        boolean full = members >= mostMembers;
        if (closed || awaited != nextReport || (full && (!byTime || nanosToNextTurn() > 0))) {
            return false;
        }
        overdue |= full;
        waiters--;
        members++;
        loadBegins();
        return true;
    }

    /** Notes that a member's method has returned a result that some other thread is yet to complete. */
    synchronized void resultPending() {
        pending = true;
    }

    /** Returns whether a pending result is overdue. The thread that is to complete it may be one that is waiting here. */
    synchronized boolean mayNeedWaitingThreads() {
        return pending && overdue;
    }

    synchronized boolean hasSeveralMembers() {
        return members > 1;
    }

    synchronized void loadBegins() {
        nextTurnAt = System.nanoTime() + patience;
    }

    synchronized long nanosToNextTurn() {
        return nextTurnAt - System.nanoTime();
    }

    /**
     * Gives the next turn to the member that has been waiting for another node's lock. Waiters get a head start, so that
     * this member can go on watching for that node's value while one of them loads.
     */
    synchronized boolean takeTurnFromOtherNode(long headStart) {
        boolean due = nanosToNextTurn() + (waiters > 0 ? headStart : 0) <= 0;
        if (due) {
            loadBegins();
        }
        return due;
    }

    synchronized CompletableFuture<Report> nextReport() {
        return nextReport;
    }

    /** Takes a member out, and tells the others how it fared. They go on waiting if that is of no use to them. */
    void leave(Ending ending) {
        CompletableFuture<Report> told;
        Report report;
        synchronized (this) {
            members--;
            closeIf(ending == NoValue.UNCACHEABLE || (ending instanceof Value value && value.current()));
            told = nextReport;
            report = new Report(ending, closed ? null : new CompletableFuture<>());
            nextReport = Objects.requireNonNullElse(report.next(), told);
        }
        told.complete(report);
    }

    private void closeIf(boolean settled) {
        closed |= settled || members + waiters == 0;
        if (closed) {
            table.remove(key, this);
        }
    }

    /**
     * One ending, and the way to the next. A waiter reads them all in order, however slowly it wakes.
     *
     * @param ending how a member's part ended
     * @param next the next report, or null if the load is over
     */
    record Report(Ending ending, @Nullable CompletableFuture<Report> next) {}

    /** How one member's part ended. */
    sealed interface Ending {}

    /**
     * The member found or loaded a value.
     *
     * @param entry the value and its tags
     * @param stamp how old its data is, or null if it was read from the store
     * @param validAt a time at which no eviction of it had returned. Only a caller that arrived before then may take it:
     *     a later one may have seen such an eviction return.
     * @param current whether the store has confirmed it, so that no other load is worth waiting for
     */
    record Value(Entry entry, @Nullable Stamp stamp, long validAt, boolean current) implements Ending {}

    /**
     * The member's method failed in a way that says the same about other callers.
     *
     * @param error what it threw
     * @param method the {@link Loader#method}
     * @param keys all that it was loading. Any of them may be the cause, so only a caller that wants them all shares it.
     */
    record Failure(Throwable error, Object method, Collection<EntryKey> keys) implements Ending {}

    /** The member has nothing to share. */
    enum NoValue implements Ending {
        /** It was cancelled, or had no need to load. */
        GAVE_UP,

        /** Its result holds for it alone: it was denied, or may have loaded from data that it held before. */
        PRIVATE,

        /** Its result was not for the cache, so callers that take turns would only slow each other down. */
        UNCACHEABLE
    }
}
