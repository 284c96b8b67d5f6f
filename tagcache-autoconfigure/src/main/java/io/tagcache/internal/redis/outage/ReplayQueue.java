package io.tagcache.internal.redis.outage;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.RedisException;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.redis.log.EvictionSender;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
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
 * Delivers evictions over the link, and keeps those that cannot be delivered. A new link takes evictions as soon as its epoch
 * is known, and the kept ones are replayed over it before it is used for anything else.
 *
 * <p>After a link is lost, a kept eviction {@linkplain ReplayWait waits} for the replay.
 */
public final class ReplayQueue {
    private static final Log logger = LogFactory.getLog(ReplayQueue.class);

    public final ReplayWait replayWait;

    private final LocalNode self;
    private final CircuitBreaker breaker;
    private final Set<String> undelivered = new HashSet<>();
    private boolean overflowed;
    private volatile @Nullable LogReader forEvictions;
    private State state = State.RUNNING;

    /** Tells the waiting evictions whether they were replayed in time. It is null while none waits. */
    private @Nullable CompletableFuture<Boolean> replayed;

    private enum State {
        RUNNING,
        STOPPED,
        CLOSED
    }

    public ReplayQueue(LocalNode self, CircuitBreaker breaker) {
        this.breaker = breaker;
        this.self = self;
        this.replayWait = new ReplayWait(self.settings.lease(), self.settings.connectTimeout());
    }

    public synchronized boolean hasWaitingEvictions() {
        return replayed != null;
    }

    /** Delivers an eviction over the link, or else keeps its tags for replay. */
    public CompletableFuture<Receipt> deliverOrKeep(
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

    public synchronized int undelivered() {
        return overflowed ? self.settings.maxUndelivered() : undelivered.size();
    }

    /** Lets the waiting evictions return undelivered once their time is up, unless their replay is under way. */
    public void endWaitIfDue() {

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
    public void replay(LogReader log, EvictionSender evictions) {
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
            breaker.allowChores(log);
        }
        if (waiting != null) {
            waiting.complete(true);
        }
    }

    /** Stops the use of a link that has failed. */
    public synchronized void lost(Link link) {
        if (forEvictions == null || forEvictions.link() != link) {
            return;
        }
        // A link that got no further than the replay has not told the other nodes that this one is back.
        if (breaker.forChores() != null) {
            replayWait.linkLost();
        }
        stop();
    }

    public synchronized void stop() {
        breaker.trip();
        forEvictions = null;
    }

    /** Is told that no link will come for now, so that no eviction waits for one. */
    public void suspend() {
        synchronized (this) {
            state = State.STOPPED;
        }
        endWaitIfDue();
    }

    /** Undoes {@link #suspend}, and returns false if it is too late for that. */
    public synchronized boolean resume() {
        if (state == State.STOPPED) {
            state = State.RUNNING;
        }
        return state == State.RUNNING;
    }

    /** Reports the kept evictions as lost, and from now on each further one. */
    public synchronized void close() {
        if (state != State.CLOSED && undelivered() > 0) {
            OutageLog.evictionsLost(undelivered());
        }
        state = State.CLOSED;
    }
}
