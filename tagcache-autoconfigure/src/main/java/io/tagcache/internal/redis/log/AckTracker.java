package io.tagcache.internal.redis.log;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tagcache.internal.redis.log.ControlReply.Lease;
import io.tagcache.internal.store.Stamp;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * Holds this node's evictions back until no near cache can serve what they evicted.
 *
 * <p>An eviction waits for each node that held a lease when it was logged, until that node has applied it or that lease
 * has ended. Later leases do not matter: the heartbeat that earns one brings the record with it.
 */
public final class AckTracker {

    private final LongSupplier self;
    private final long lease;
    private final Map<Long, Stamp> acknowledged = new HashMap<>();
    private final Queue<Wait> waits = new ArrayDeque<>();

    AckTracker(LongSupplier self, Duration lease) {
        this.self = self;
        this.lease = lease.toNanos();
    }

    public CompletableFuture<Boolean> await(ControlReply logged) {
        long now = System.nanoTime();
        Map<Long, Long> leaseEnds = new HashMap<>();
        for (Lease held : logged.leases()) {
            if (held.isNear()) {
                leaseEnds.put(held.node(), now + MILLISECONDS.toNanos(held.until() - logged.now()));
            }
        }
        // The eviction waits for this node even if it has no lease, so that its next stamp is past the eviction.
        leaseEnds.put(self.getAsLong(), now + lease);
        Wait wait = new Wait(
                new Stamp(logged.update().epoch(), logged.update().head()),
                leaseEnds,
                now + MILLISECONDS.toNanos(Math.max(0, logged.quietUntil() - logged.now())),
                new CompletableFuture<>());
        synchronized (this) {
            if (isOver(wait, now)) {
                return CompletableFuture.completedFuture(true);
            }
            waits.add(wait);
        }
        return wait.done();
    }

    void acknowledge(long node, Stamp applied) {
        List<Wait> over = new ArrayList<>();
        synchronized (this) {
            record(node, applied);
            // Looking at every wait for every acknowledgement would stall the I/O thread in a burst. Waits end in
            // order as a rule, and the regular release finds the exceptions.
            long now = System.nanoTime();
            while (!waits.isEmpty() && isOver(waits.element(), now)) {
                over.add(waits.remove());
            }
        }
        over.forEach(wait -> wait.done().complete(true));
    }

    /** Records the nodes' positions from a heartbeat's reply, which make up for lost acknowledgements. */
    public void observe(ControlReply reply) {
        long epoch = reply.update().epoch();
        synchronized (this) {
            List<Long> listed = reply.leases().stream().map(Lease::node).toList();
            acknowledged.keySet().removeIf(node -> node != self.getAsLong() && !listed.contains(node));
            reply.leases().forEach(held -> record(held.node(), new Stamp(epoch, held.applied())));
            for (Wait wait : waits) {
                if (wait.logged().epoch() == epoch
                        && wait.logged().seq() <= reply.update().head()) {
                    // A node that is no longer listed has given its lease back.
                    wait.leaseEnds().keySet().removeIf(node -> node != self.getAsLong() && !listed.contains(node));
                }
            }
        }
        release();
    }

    private void record(long node, Stamp applied) {
        acknowledged.merge(node, applied, (old, next) -> old.covers(next) ? old : next);
    }

    /** Completes the evictions whose wait is over. */
    public void release() {
        List<Wait> over = new ArrayList<>();
        synchronized (this) {
            long now = System.nanoTime();
            waits.removeIf(wait -> isOver(wait, now) && over.add(wait));
        }
        over.forEach(wait -> wait.done().complete(true));
    }

    /** Completes the remaining evictions after one lease. It is for shutdown, when no acknowledgement will come. */
    public synchronized void abandon() {
        waits.forEach(wait -> wait.done().completeOnTimeout(true, lease, NANOSECONDS));
    }

    private boolean isOver(Wait wait, long now) {
        wait.leaseEnds()
                .entrySet()
                .removeIf(end -> now - end.getValue() >= 0
                        || acknowledged.getOrDefault(end.getKey(), Stamp.NONE).covers(wait.logged()));
        return wait.leaseEnds().isEmpty() && now - wait.quietUntil() >= 0;
    }

    private record Wait(Stamp logged, Map<Long, Long> leaseEnds, long quietUntil, CompletableFuture<Boolean> done) {}
}
