package io.tagcache.internal.redis.log;

import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.redis.log.ControlReply.Update;
import io.tagcache.internal.store.Stamp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows the eviction log over one link. Published notices bring records quickly, but may be lost. Safety rests on
 * heartbeats, each of which reads the log to its head.
 */
public final class LogReader {

    /** Records that are missing are fetched if no notice has brought them in this time. */
    private static final long GAP_PATIENCE_MILLIS = 1;

    private final LocalNode self;
    private final Link link;
    private final Pipeline pipeline;
    private final long linkNumber;

    /** For each node that waits for an acknowledgement, the record that it waits for. */
    private final Map<Long, Stamp> unacknowledged = new HashMap<>();

    private boolean syncing;
    private @Nullable CompletableFuture<Stamp> nextSync;
    private Mode nextMode = Mode.READ;
    private volatile ObjLongConsumer<Roster> onHeartbeat = (roster, sentAt) -> {};

    /** What a sync does besides reading the log. Of two that are merged, the later constant wins. */
    public enum Mode {
        READ,
        HEARTBEAT,
        /** Begins a new epoch if the log was begun on other servers. */
        JOIN,
        /** Begins a new epoch. */
        RESET,
        LEAVE
    }

    public LogReader(LocalNode self, Link link) {
        this.self = self;
        this.link = link;
        this.pipeline = new Pipeline(link, self.layout, this::allReturnedEvictions);
        this.linkNumber = self.links.incrementAndGet();
    }

    /** Returns a position that is past every eviction that has returned on any node, or none if there is no lease. */
    private Stamp allReturnedEvictions() {
        return self.follower.isLeased(System.nanoTime()) ? self.cursor.applied() : Stamp.NONE;
    }

    public Link link() {
        return link;
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    public long linkNumber() {
        return linkNumber;
    }

    /** Has each heartbeat's answer given to the listener once its records are applied, with the time at which it was sent. */
    public void onHeartbeat(ObjLongConsumer<Roster> listener) {
        onHeartbeat = listener;
    }

    /** Subscribes to notices and acknowledgements, and returns whether the Redis user may. It blocks. */
    public boolean listen() {
        return link.subscribe(self.layout.logChannel(), this::onNotice)
                && link.subscribe(self.layout.ackChannel(self.id), this::onAcknowledgement);
    }

    /** Makes a step that works on the log. Every such step begins a new log if Redis has none. */
    public ScriptStep step(Script script, Object... args) {
        Object[] all = new Object[3 + args.length];
        all[0] = ScriptStep.token(self.id);
        all[1] = link.identity().text();
        all[2] = self.settings.lease().toMillis();
        System.arraycopy(args, 0, all, 3, args.length);
        return new ScriptStep(script, all);
    }

    /** Reads the log up to a head that lies after this call, and gives the follower's position. */
    public synchronized CompletableFuture<Stamp> sync(Mode mode) {
        CompletableFuture<Stamp> done = nextSync == null ? new CompletableFuture<>() : nextSync;
        nextSync = done;
        nextMode = mode.compareTo(nextMode) > 0 ? mode : nextMode;
        if (!syncing) {
            startNextSync();
        }
        return done;
    }

    /** Syncs run one at a time, so that an old reply cannot take the node back to an earlier epoch. */
    private synchronized void startNextSync() {
        CompletableFuture<Stamp> done = nextSync;
        Mode mode = nextMode;
        nextSync = null;
        nextMode = Mode.READ;
        syncing = done != null;
        if (done != null) {
            exchange(mode).whenComplete((position, error) -> {
                if (error == null) {
                    done.complete(position);
                } else {
                    link.fail(error);
                    done.completeExceptionally(error);
                }
                startNextSync();
            });
        }
    }

    private CompletableFuture<Stamp> exchange(Mode mode) {
        Stamp applied = self.cursor.applied();
        long sentAt = System.nanoTime();
        ScriptStep step = step(
                Script.SYNC,
                mode.name().toLowerCase(Locale.ROOT),
                ScriptStep.token(applied.epoch()),
                applied.seq(),
                self.settings.near() ? 1 : 0,
                // A new number makes Redis ignore whatever arrives late from a node that has left.
                mode == Mode.LEAVE ? self.links.incrementAndGet() : linkNumber,
                self.clock.toServerMillis(sentAt));
        return pipeline.run(step).thenCompose(answer -> {
            Roster roster = Roster.parse(answer);
            ControlReply reply = roster.reply();
            self.clock.observe(reply.now(), sentAt, System.nanoTime());
            self.cursor.accept(reply.update());
            acknowledge();
            if (mode == Mode.HEARTBEAT) {
                onHeartbeat.accept(roster, sentAt);
            }
            return self.cursor.applied().seq() < reply.update().head()
                    ? exchange(mode == Mode.HEARTBEAT ? mode : Mode.READ)
                    : CompletableFuture.completedFuture(self.follower.position());
        });
    }

    private void onNotice(byte[] message) {
        ByteBuffer in = ByteBuffer.wrap(message);
        long evictor = in.getLong();
        Update update = Update.parse(in);
        if (evictor != self.id && self.settings.near() && !update.records().isEmpty()) {
            synchronized (unacknowledged) {
                unacknowledged.put(evictor, new Stamp(update.epoch(), update.head()));
            }
        }
        apply(update);
    }

    /** Applies records that came in a notice, or in the reply to an eviction of this node. */
    public void apply(Update update) {
        // Notices and replies come over different sockets, so the records before these may be on their way in the
        // other.
        applyOr(
                update,
                () -> link.loop()
                        .schedule(
                                () -> applyOr(update, () -> sync(Mode.READ)),
                                GAP_PATIENCE_MILLIS,
                                TimeUnit.MILLISECONDS));
    }

    private void applyOr(Update update, Runnable onGap) {
        if (self.cursor.offer(update)) {
            acknowledge();
        } else {
            onGap.run();
        }
    }

    private void acknowledge() {
        Stamp applied = self.cursor.applied();
        self.acks.acknowledge(self.id, applied);
        synchronized (unacknowledged) {
            if (!unacknowledged.isEmpty()) {
                // The task runs after the notices that have already arrived, so one acknowledgement covers them all.
                pipeline.withNextWrite(this::sendAcknowledgements);
                pipeline.flushSoon();
            }
        }
    }

    private void sendAcknowledgements() {
        Stamp applied = self.cursor.applied();
        List<Long> evictors = new ArrayList<>(1);
        synchronized (unacknowledged) {
            unacknowledged.forEach((evictor, awaited) -> {
                if (applied.covers(awaited)) {
                    evictors.add(evictor);
                }
            });
            // A record of another epoch is not acknowledged here: if this node enters that epoch, its heartbeat reports
            // the position.
            unacknowledged
                    .values()
                    .removeIf(awaited -> awaited.epoch() != applied.epoch() || awaited.seq() <= applied.seq());
        }
        byte[] message = ByteBuffer.allocate(3 * Long.BYTES)
                .putLong(self.id)
                .putLong(applied.epoch())
                .putLong(applied.seq())
                .array();
        evictors.forEach(evictor -> link.publish(self.layout.ackChannel(evictor), message));
    }

    private void onAcknowledgement(byte[] message) {
        ByteBuffer in = ByteBuffer.wrap(message);
        self.acks.acknowledge(in.getLong(), new Stamp(in.getLong(), in.getLong()));
    }
}
