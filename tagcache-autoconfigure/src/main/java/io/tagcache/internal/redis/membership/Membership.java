package io.tagcache.internal.redis.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.log.ControlReply;
import io.tagcache.internal.redis.log.EvictionSender;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.redis.log.LogReader.Mode;
import io.tagcache.internal.redis.log.Roster;
import io.tagcache.internal.redis.outage.CircuitBreaker;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.StoreStatus;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this node a member over one link, with four heartbeats in each lease. Each renews the node's lease and row, and shows
 * the other members. The node performs the intents of those that are gone, and begins to read once none is {@linkplain Peers
 * awaited}. It starts after the replay, because a row promises that the node has no undelivered evictions.
 */
public final class Membership {
    private static final Log logger = LogFactory.getLog(Membership.class);
    private static final int HEARTBEATS_PER_LEASE = 4;

    private final LocalNode self;
    private final LogReader log;
    private final CircuitBreaker breaker;
    private final Peers peers;
    private final Intents intents;
    private final IntentRecovery recovery;
    private final AtomicBoolean acting = new AtomicBoolean();
    private final AtomicReference<@Nullable Roster> latest = new AtomicReference<>();

    public Membership(
            LocalNode self,
            LogReader log,
            CircuitBreaker breaker,
            Peers peers,
            Intents intents,
            EvictionSender evictions) {
        this.self = self;
        this.log = log;
        this.breaker = breaker;
        this.peers = peers;
        this.intents = intents;
        this.recovery = new IntentRecovery(self.settings, log, evictions);
    }

    /** Blocks for the first heartbeat, and schedules the others. */
    public void start() {
        log.onHeartbeat(this::heard);
        beat().join();
        long period = self.settings.lease().toNanos() / HEARTBEATS_PER_LEASE;
        ScheduledFuture<?> beats =
                log.link().loop().scheduleWithFixedDelay(this::beat, period, period, TimeUnit.NANOSECONDS);
        log.link().broken().thenRun(() -> beats.cancel(false));
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isInUse() {
        return breaker.forChores() == log;
    }

    /** Sends a heartbeat, and acts on the others' rows unless it is still doing so from the last time. */
    public CompletableFuture<?> beat() {
        if (!isInUse()) {
            return completedFuture(false);
        }
        return log.sync(Mode.HEARTBEAT)
                .thenCompose(position -> {
                    Roster roster = latest.getAndSet(null);
                    return roster != null && acting.compareAndSet(false, true)
                            ? act(roster).whenComplete((done, error) -> acting.set(false))
                            : completedFuture(false);
                })
                .whenComplete((done, error) -> {
                    if (error != null) {
                        log.link().fail(error);
                    }
                });
    }

    private void heard(Roster roster, long sentAt) {
        ControlReply reply = roster.reply();
        if (roster.wasUnlisted()) {
            intents.recordAll(this);
        }
        if (self.cursor.applied().seq() >= reply.update().head()) {
            breaker.lease.extend(log.link(), sentAt);
            self.acks.observe(reply);
        }
        // Early in an epoch, the other nodes may not have listed themselves again yet.
        self.sawOlderNodes = roster.hasOlderNodes() || (self.sawOlderNodes && reply.quietUntil() > reply.now());
        self.members = reply.leases().stream()
                .map(held -> new StoreStatus.Node(
                        HexFormat.of().toHexDigits(held.node()),
                        held.node() == self.id,
                        held.isNear(),
                        Duration.ofMillis(held.until() - reply.now())))
                .toList();
        latest.set(roster);
    }

    private CompletableFuture<Boolean> act(Roster roster) {
        List<Roster.Row> due = peers.observe(roster);
        List<Long> missing = peers.missing();
        CompletableFuture<?> settled;
        if (missing.isEmpty()) {
            settled = Futures.each(due, gone -> recovery.perform(gone).thenApply(done -> true));
        } else {
            logger.warn(
                    "A node has not come back to Redis and may have had evictions to deliver, so the cache is emptied");
            settled = log.sync(Mode.RESET).thenRun(() -> missing.forEach(peers::forget));
        }
        return settled.thenCompose(
                done -> breaker.isHeld() && peers.awaitsNone() ? beginReads() : completedFuture(true));
    }

    /** The log is read first, or a heartbeat that was sent before another node's replay could earn the lease. */
    private CompletableFuture<Boolean> beginReads() {
        return log.sync(Mode.READ)
                .thenRun(() -> breaker.allowReads(log))
                .thenCompose(allowed ->
                        isInUse() ? log.sync(Mode.HEARTBEAT).thenApply(leased -> true) : completedFuture(false));
    }

    /** Puts tags in a slot, or empties a list of slots if there are no tags. */
    CompletableFuture<Boolean> intend(String slots, String tags) {
        ScriptStep step = new ScriptStep(Script.INTEND, ScriptStep.token(self.id), log.linkNumber(), slots, tags);
        // Redis may no longer list this node: after a new epoch, or if the node was silent for long.
        return (tags.isEmpty() ? log.pipeline().runLater(step) : log.pipeline().run(step))
                .thenCompose(answer -> answer.code() == 0 || !isInUse()
                        ? completedFuture(true)
                        : log.sync(Mode.HEARTBEAT).thenCompose(listed -> intend(slots, tags)));
    }
}
