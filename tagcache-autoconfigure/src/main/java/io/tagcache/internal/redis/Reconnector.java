package io.tagcache.internal.redis;

import io.tagcache.internal.redis.connection.Connector;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.redis.log.EvictionSender;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.redis.log.LogReader.Mode;
import io.tagcache.internal.redis.membership.Intents;
import io.tagcache.internal.redis.membership.Membership;
import io.tagcache.internal.redis.membership.Peers;
import io.tagcache.internal.redis.outage.CircuitBreaker;
import io.tagcache.internal.redis.outage.LossDetector;
import io.tagcache.internal.redis.outage.OutageLog;
import io.tagcache.internal.redis.outage.ReplayQueue;
import io.tagcache.internal.store.Background;
import io.tagcache.internal.store.Stamp;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Opens a link, identifies its servers and gives it to the {@link CircuitBreaker}. A thread of its own then checks the
 * servers regularly, and replaces the link when it breaks.
 */
final class Reconnector implements AutoCloseable {

    private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

    /** The pause between attempts while evictions wait for a link, or reads for other nodes. */
    private static final Duration SHORT_PAUSE = Duration.ofMillis(50);

    /** A link that fails sooner than this is not replaced at once, so that a lasting fault causes no busy loop. */
    private static final long SHORTEST_LIFE = Duration.ofMillis(50).toNanos();

    private final LocalNode self;
    private final Connector connector;
    private final CircuitBreaker breaker;
    private final ReplayQueue replays;
    private final Intents intents;
    private final EvictionSender evictions;
    private final Background thread = new Background("reconnector");
    private final OutageLog outages;
    private final LossDetector losses;
    private final Peers peers;

    private @Nullable Membership membership;
    private @Nullable Link inUse;
    private boolean closed;

    Reconnector(
            LocalNode self,
            Connector connector,
            CircuitBreaker breaker,
            ReplayQueue replays,
            Intents intents,
            EvictionSender evictions,
            OutageLog outages) {
        this.replays = replays;
        this.intents = intents;
        this.outages = outages;
        this.self = self;
        this.losses = new LossDetector(self, outages);
        this.connector = connector;
        this.breaker = breaker;
        this.evictions = evictions;
        this.peers = new Peers(self.id, self.settings);
        connector.onSilence(replays.replayWait::unreachable);
    }

    /** Makes the first attempt before it returns, so that a healthy Redis is in use from the first call. */
    void start() {
        maintain();
        thread.repeat(Collections.min(List.of(self.settings.lease().dividedBy(2), LONGEST_PAUSE)), this::maintain);
        thread.repeat(SHORT_PAUSE, this::hurry);
    }

    private synchronized void hurry() {
        if (replays.hasWaitingEvictions()) {
            maintain();
        } else if (membership != null && breaker.isHeld()) {
            membership.beat();
        }
    }

    /** Passes a result on once the link's servers are known to be the primaries still, and otherwise fails. */
    <T> CompletableFuture<T> onceConfirmed(Link link, T result) {
        if (connector.confirmedFor() > 0) {
            return CompletableFuture.completedFuture(result);
        }
        CompletableFuture<T> checked = new CompletableFuture<>();
        thread.execute(() -> {
            // One check serves all the evictions that were waiting for it.
            if (connector.confirmedFor() <= 0) {
                maintain();
            }
            if (link.broken().isDone()) {
                checked.completeExceptionally(link.broken().join());
            } else {
                checked.complete(result);
            }
        });
        return checked.orTimeout(self.settings.connectTimeout().toNanos(), TimeUnit.NANOSECONDS);
    }

    private synchronized void maintain() {
        if (closed) {
            return;
        }
        LogReader log = breaker.forChores();
        if (log == null) {
            connect();
            return;
        }
        try {
            losses.verify(log.link());
            connector.checkAddress(log.link());
        } catch (RuntimeException e) {
            log.link().fail(e);
        }
    }

    private void connect() {
        logLoss();
        Link link = null;
        try {
            link = connector.open();
            join(link);
            outages.ended();
        } catch (RuntimeException e) {
            if (link != null) {
                link.fail(e);
            }
            replays.stop();
            if (connector.tryNextAddress()) {
                connect();
            } else {
                replays.replayWait.unreachable();
                peers.unreachable();
                outages.unreachable(e);
            }
        }
    }

    private void join(Link link) {
        long began = System.nanoTime();
        link.broken().thenRun(() -> replays.lost(link));
        LogReader log = new LogReader(self, link);
        losses.join(log);
        if (!log.listen()) {
            outages.warnOnce("The Redis user may not subscribe to " + self.layout.prefix()
                    + "*, so each eviction waits for the heartbeats of the other nodes");
        }
        replays.replay(log, evictions);
        // Joining may have taken longer than a confirmation lasts.
        link.verify();
        if (membership != null) {
            peers.outage();
        }
        membership = new Membership(self, log, breaker, peers, intents, evictions);
        membership.start();
        inUse = link;
        link.broken().thenRun(() -> {
            // The order in which a future runs its callbacks is not fixed.
            replays.lost(link);
            boolean atOnce = System.nanoTime() - began > SHORTEST_LIFE;
            thread.execute(() -> replace(atOnce));
        });
    }

    private synchronized void replace(boolean atOnce) {
        if (!closed) {
            logLoss();
            if (atOnce && breaker.forChores() == null) {
                connect();
            }
        }
    }

    private void logLoss() {
        if (inUse != null && inUse.broken().isDone()) {
            outages.lost(inUse.broken().join());
            inUse = null;
        }
    }

    /** Tries once more to deliver the kept evictions, and ends the membership. */
    @Override
    public synchronized void close() {
        closed = true;
        if (breaker.forChores() == null && replays.undelivered() > 0) {
            connect();
        }
        LogReader log = breaker.forChores();
        intents.tidyAll().join();
        replays.stop();
        if (log != null) {
            // The other nodes then wait for this one no longer, and perform at once the intents that it leaves open.
            log.sync(Mode.LEAVE).exceptionally(error -> Stamp.NONE).join();
        }
        thread.close();
    }
}
