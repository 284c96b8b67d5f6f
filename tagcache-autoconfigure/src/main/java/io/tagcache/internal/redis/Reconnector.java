package io.tagcache.internal.redis;

import io.tagcache.internal.redis.LogReader.Mode;
import io.tagcache.internal.redis.connection.Connector;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.store.Background;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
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
    private final EvictionSender evictions;
    private final Background thread = new Background("reconnector");
    private final OutageLog outages = new OutageLog();
    private final LossDetector losses;
    private final Peers peers;

    private @Nullable ScheduledFuture<?> heartbeats;
    private @Nullable Presence presence;
    private @Nullable Link inUse;
    private boolean closed;

    Reconnector(LocalNode self, Connector connector, CircuitBreaker breaker, EvictionSender evictions) {
        this.self = self;
        this.losses = new LossDetector(self, outages);
        this.connector = connector;
        this.breaker = breaker;
        this.evictions = evictions;
        this.peers = new Peers(self.id, self.settings);
        connector.onSilence(breaker.replayWait::unreachable);
    }

    /** Makes the first attempt before it returns, so that a healthy Redis is in use from the first call. */
    void start() {
        maintain();
        thread.repeat(Collections.min(List.of(self.settings.lease().dividedBy(2), LONGEST_PAUSE)), this::maintain);
        thread.repeat(SHORT_PAUSE, this::hurry);
    }

    private synchronized void hurry() {
        if (breaker.hasWaitingEvictions()) {
            maintain();
        } else if (presence != null && breaker.isHeld()) {
            presence.check();
        }
    }

    String outage() {
        return outages.reason();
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
            breaker.stop();
            if (connector.tryNextAddress()) {
                connect();
            } else {
                breaker.replayWait.unreachable();
                peers.unreachable();
                outages.unreachable(e);
            }
        }
    }

    private void join(Link link) {
        long began = System.nanoTime();
        link.broken().thenRun(() -> breaker.lost(link));
        LogReader log = new LogReader(self, link, until -> breaker.extendLease(link, limitToConfirmation(until)));
        losses.join(log);
        if (!log.listen()) {
            outages.warnOnce("The Redis user may not subscribe to " + self.layout.prefix()
                    + "*, so each eviction waits for the heartbeats of the other nodes");
        }
        breaker.open(log, evictions);
        // Joining may have taken longer than a confirmation lasts.
        link.verify();
        log.sync(Mode.HEARTBEAT).join();
        if (presence != null) {
            peers.outage();
        }
        presence = new Presence(self, log, breaker, peers, evictions);
        presence.start();
        heartbeats = log.startHeartbeats();
        inUse = link;
        link.broken().thenRun(() -> {
            // The order in which a future runs its callbacks is not fixed.
            breaker.lost(link);
            boolean atOnce = System.nanoTime() - began > SHORTEST_LIFE;
            thread.execute(() -> replace(atOnce));
        });
    }

    private long limitToConfirmation(long until) {
        long now = System.nanoTime();
        return now + Math.min(until - now, connector.confirmedFor());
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

    /** Tries once more to deliver the kept evictions, and gives up the lease and the row. */
    @Override
    public synchronized void close() {
        closed = true;
        if (breaker.forChores() == null && breaker.undelivered() > 0) {
            connect();
        }
        LogReader log = breaker.forChores();
        self.intents.tidyAll().join();
        breaker.stop();
        if (log != null && heartbeats != null && presence != null) {
            heartbeats.cancel(false);
            CompletableFuture.allOf(presence.leave(), log.sync(Mode.LEAVE))
                    .exceptionally(error -> null)
                    .join();
        }
        thread.close();
    }
}
