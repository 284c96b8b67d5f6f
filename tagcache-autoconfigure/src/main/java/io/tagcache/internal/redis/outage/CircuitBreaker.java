package io.tagcache.internal.redis.outage;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides what Redis may be used for, and keeps failures from callers. A new link is used for chores once the {@link
 * ReplayQueue} has replayed over it, and for reads only when the other nodes have replayed too.
 */
public final class CircuitBreaker {
    public final NearLease lease;

    private final LongSupplier confirmedFor;
    private final OutageLog outages;
    private volatile @Nullable LogReader forChores;
    private volatile @Nullable LogReader forReads;

    /** The supplier gives the nanoseconds for which the servers are still known to be the primaries. */
    public CircuitBreaker(LocalNode self, LongSupplier confirmedFor, OutageLog outages) {
        this.lease = new NearLease(self, confirmedFor);
        this.confirmedFor = confirmedFor;
        this.outages = outages;
    }

    /** Returns null unless there is a link, and nothing is left to replay over it. */
    @Nullable
    public LogReader forChores() {
        return forChores;
    }

    /** Returns null while the cache is to be bypassed. */
    @Nullable
    public LogReader forReads() {
        return forReads;
    }

    /** Also returns null while the check of the primaries is overdue, when a call could reach a server that has missed evictions. */
    @Nullable
    public LogReader forCalls() {
        return confirmedFor.getAsLong() > 0 ? forReads : null;
    }

    /** Returns whether reads wait for other nodes only. */
    public synchronized boolean isHeld() {
        return forChores != null && forReads == null;
    }

    synchronized void allowChores(LogReader log) {
        forChores = log;
    }

    /** Lets a link be used for reads, unless it has failed since. */
    public synchronized void allowReads(LogReader log) {
        if (forChores == log) {
            forReads = log;
            lease.grant(log.link());
        }
    }

    synchronized void trip() {
        forChores = null;
        forReads = null;
        lease.revoke();
    }

    /** Runs a caller's operation. */
    public <T extends @Nullable Object> CompletableFuture<T> attempt(
            Function<LogReader, CompletableFuture<T>> operation, T ifUnavailable) {
        LogReader log = forCalls();
        if (log == null) {
            return completedFuture(ifUnavailable);
        }
        return operation.apply(log).exceptionally(error -> {
            outages.requestFailed(error);
            return ifUnavailable;
        });
    }

    /** Runs a chore that may block, unless the cache is bypassed. */
    public void ifConnected(Consumer<LogReader> chore) {
        LogReader log = forReads;
        try {
            if (log != null) {
                chore.accept(log);
            }
        } catch (CompletionException e) {
            outages.requestFailed(e);
        }
    }
}
