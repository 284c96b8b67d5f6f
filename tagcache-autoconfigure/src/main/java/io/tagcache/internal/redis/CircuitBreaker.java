package io.tagcache.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.RedisException;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.store.Receipt;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Decides what Redis may be used for, and keeps the evictions that cannot be delivered. A new link takes evictions as
 * soon as its epoch is known, chores once the kept evictions have been replayed over it, and reads only when the
 * {@linkplain Peers other nodes} have replayed theirs too.
 *
 * <p>After a link is lost, a kept eviction {@linkplain ReplayWait waits} for the replay.
 */
final class CircuitBreaker {

    private static final Log logger = LogFactory.getLog(CircuitBreaker.class);

    final ReplayWait replayWait;

    private final LocalNode self;
    private final Set<String> undelivered = new HashSet<>();
    private boolean overflowed;
    private volatile @Nullable LogReader forEvictions;
    private volatile @Nullable LogReader forChores;
    private volatile @Nullable LogReader forReads;
    private State state = State.RUNNING;

    /** Tells the waiting evictions whether they were replayed in time. It is null while none waits. */
    private @Nullable CompletableFuture<Boolean> replayed;

    private enum State {
        RUNNING,
        STOPPED,
        CLOSED
    }

    CircuitBreaker(LocalNode self) {
        this.self = self;
        this.replayWait = new ReplayWait(self.settings.lease(), self.settings.connectTimeout());
    }

    /** Returns null while the cache is to be bypassed. */
    @Nullable
    LogReader forReads() {
        return forReads;
    }

    /** Returns null unless there is a link, and nothing is left to replay over it. */
    @Nullable
    LogReader forChores() {
        return forChores;
    }

    /** Returns whether reads wait for other nodes only. */
    synchronized boolean isHeld() {
        return forChores != null && forReads == null;
    }

    synchronized boolean hasWaitingEvictions() {
        return replayed != null;
    }

    /** Delivers an eviction over the link, or else keeps its tags for replay. */
    CompletableFuture<Receipt> deliverOrKeep(
            Collection<String> tags, Function<LogReader, CompletableFuture<Receipt>> delivery) {
        LogReader log = forEvictions;
        if (log != null) {
            return delivery.apply(log).exceptionallyCompose(error -> {
                // Nothing may be read over this link before the replay.
                log.link().fail(error);
                lost(log.link());
                return deliverOrKeep(tags, delivery);
            });
        }
        CompletableFuture<Boolean> kept = keep(tags);
        if (kept == null) {
            return deliverOrKeep(tags, delivery);
        }
        return kept.thenApply(inTime -> {
            if (!inTime && logger.isDebugEnabled()) {
                logger.debug("Kept for replay: " + tags);
            }
            return Receipt.UNDELIVERED;
        });
    }

    /** Returns whether the tags are replayed while their eviction waits, or null if there is a link after all. */
    private synchronized @Nullable CompletableFuture<Boolean> keep(Collection<String> tags) {
        if (forEvictions != null) {
            return null;
        } else if (state == State.CLOSED) {
            OutageLog.evictionsLost(tags.size());
            return completedFuture(false);
        } else if (state == State.STOPPED && undelivered() == 0) {
            OutageLog.evictionWhileStopped();
        }
        if (!overflowed) {
            undelivered.addAll(tags);
        }
        if (undelivered.size() > self.settings.maxUndelivered()) {
            overflowed = true;
            undelivered.clear();
        }
        if (!evictionsWait()) {
            return completedFuture(false);
        } else if (replayed == null) {
            replayed = new CompletableFuture<>();
        }
        return replayed;
    }

    private boolean evictionsWait() {
        return state == State.RUNNING && !replayWait.isOver();
    }

    synchronized int undelivered() {
        return overflowed ? self.settings.maxUndelivered() : undelivered.size();
    }

    /** Lets the waiting evictions return undelivered once their time is up, unless their replay is under way. */
    void endWaitIfDue() {

        CompletableFuture<Boolean> waiting;
        synchronized (this) {
            if (replayed == null || forEvictions != null || evictionsWait()) {
                return;
            }
            waiting = replayed;
            replayed = null;
        }
        waiting.complete(false);
    }

    /** Replays the kept evictions and then lets the link be used for chores. It blocks, and throws if the link fails. */
    void open(LogReader log, EvictionSender evictions) {
        Set<String> kept;
        boolean everything;
        CompletableFuture<Boolean> waiting;
        synchronized (this) {
            forEvictions = log;
            kept = Set.copyOf(undelivered);
            everything = overflowed;
            waiting = replayed;
        }

        // Callers that are still waiting must also wait for the near caches.
        Set<String> tags = everything ? Set.of(TagIds.EVERYTHING) : kept;
        (waiting == null || tags.isEmpty()
                        ? evictions.replay(log, tags)
                        : evictions.evict(log, tags, Stamp.NONE, false))
                .join();
        synchronized (this) {
            // If the link failed meanwhile, callers may have kept the same tags again, so the set must stay.
            if (forEvictions != log || log.link().broken().isDone()) {
                throw new RedisException("the connection was lost during the replay");
            }
            undelivered.clear();
            overflowed = false;
            replayed = null;
            forChores = log;
        }
        if (waiting != null) {
            waiting.complete(true);
        }
    }

    /** Lets a link be used for reads, unless it has failed since. */
    synchronized void release(LogReader log) {
        if (forChores == log) {
            forReads = log;
        }
    }

    synchronized void extendLease(Link link, long until) {
        if (forReads != null && forReads.link() == link) {
            self.follower.leaseUntil(until);
        }
    }

    /** Stops the use of a link that has failed. */
    synchronized void lost(Link link) {
        if (forEvictions == null || forEvictions.link() != link) {
            return;
        }
        // A link that got no further than the replay has not told the other nodes that this one is back.
        if (forChores != null) {
            replayWait.linkLost();
        }
        stop();
    }

    synchronized void stop() {
        forEvictions = null;
        forChores = null;
        forReads = null;
        self.follower.leaseUntil(System.nanoTime());
    }

    /** Is told that no link will come for now, so that no eviction waits for one. */
    void suspend() {
        synchronized (this) {
            state = State.STOPPED;
        }
        endWaitIfDue();
    }

    /** Undoes {@link #suspend}, and returns false if it is too late for that. */
    synchronized boolean resume() {
        if (state == State.STOPPED) {
            state = State.RUNNING;
        }
        return state == State.RUNNING;
    }

    /** Reports the kept evictions as lost, and from now on each further one. */
    synchronized void close() {
        if (state != State.CLOSED && undelivered() > 0) {
            OutageLog.evictionsLost(undelivered());
        }
        state = State.CLOSED;
    }
}
