package io.tagcache.internal.redis.membership;

import io.tagcache.internal.redis.connection.RedisSettings;
import io.tagcache.internal.redis.log.Roster;
import io.tagcache.internal.redis.log.Roster.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Knows which other nodes may have evictions that Redis has not seen, and waits to hear from them.
 *
 * <p>After an outage any node may have kept some, and after a new epoch Redis has forgotten everybody's intents. A node
 * renews its row only when it has replayed and recorded both, so a current row ends the wait for it. If it stays away,
 * what it owed is unknown, and a new epoch must begin. The nodes are remembered here because Redis may come back empty.
 *
 * <p>A node that started during the outage has no row, and may have kept evictions too. So if the entries have outlived an
 * outage, reads also wait one lease, in which such a node tries to connect at least twice.
 */
public final class Peers {

    /** How long a starting node waits for silent ones. It cannot tell whether they died, or Redis has only just come back. */
    private static final Duration PATIENCE_AT_START = Duration.ofSeconds(1);

    private final long self;
    private final Duration lease;
    private final Duration patience;

    /** The nodes that have neither left nor been given up, each with the epoch in which it was last listed. */
    private final Map<Long, Long> listedIn = new HashMap<>();

    private final Map<Long, Wait> awaited = new HashMap<>();
    private final Set<Long> givenUp = new HashSet<>();
    private boolean starting = true;
    private boolean afterOutage;
    private boolean wasUnreachable;
    private long lastEpoch;
    private Wait forUnknownNodes = new Wait(System.nanoTime(), false);

    /** Another node may need a lease and the connect timeout to reconnect. */
    public Peers(long self, RedisSettings settings) {
        this.self = self;
        this.lease = settings.lease();
        this.patience = settings.connectTimeout().plus(lease);
    }

    /** Is told that a link has been replaced. */
    public synchronized void outage() {
        afterOutage = true;
    }

    /** Is told that an attempt to connect has failed, as that of a starting node would have. */
    public synchronized void unreachable() {
        afterOutage = true;
        wasUnreachable = true;
    }

    /** Takes in the rows as they are now, and returns those whose intents are to be performed. */
    public synchronized List<Row> observe(Roster roster) {
        Wait wait = new Wait(System.nanoTime() + patience.toNanos(), true);
        if (afterOutage) {
            awaited.replaceAll((node, earlier) -> wait);
        }
        awaited.values().removeIf(earlier -> !earlier.needsNewEpoch() && earlier.isOver());
        roster.rows().forEach(row -> awaitIfSilent(row, roster.now(), wait));
        awaitUnlisted(roster, wait);
        if (wasUnreachable && (starting || roster.epoch() == lastEpoch)) {
            forUnknownNodes = new Wait(System.nanoTime() + lease.toNanos(), false);
        }
        lastEpoch = roster.epoch();
        starting = false;
        afterOutage = false;
        wasUnreachable = false;

        List<Row> due = new ArrayList<>();
        givenUp.clear();
        for (Row row : roster.rows()) {
            if (row.node() != self && row.isGone(roster.now()) && !awaited.containsKey(row.node())) {
                givenUp.add(row.node());
                listedIn.remove(row.node());
                if (row.due() <= roster.now()) {
                    due.add(row);
                }
            } else {
                listedIn.put(row.node(), roster.epoch());
            }
        }
        return due;
    }

    private void awaitIfSilent(Row row, long now, Wait wait) {
        if (row.node() == self || row.hasLeft() || row.currentUntil() > now) {
            awaited.remove(row.node());
        } else if (afterOutage && row.passes() <= 1 && !givenUp.contains(row.node())) {
            awaited.put(row.node(), wait);
        } else if (starting && row.passes() == 0) {
            awaited.put(row.node(), new Wait(System.nanoTime() + PATIENCE_AT_START.toNanos(), false));
        }
    }

    /** Within one epoch, a row disappears only when a node that had no outage has performed its intents. */
    private void awaitUnlisted(Roster roster, Wait wait) {
        Map<Long, Long> unlisted = new HashMap<>(listedIn);
        roster.rows().forEach(row -> unlisted.remove(row.node()));
        unlisted.forEach((node, epoch) -> {
            if (epoch == roster.epoch()) {
                forget(node);
            } else {
                awaited.putIfAbsent(node, wait);
            }
        });
    }

    /** Returns the nodes that have stayed away for too long. */
    public synchronized List<Long> missing() {
        return awaited.entrySet().stream()
                .filter(entry ->
                        entry.getValue().needsNewEpoch() && entry.getValue().isOver())
                .map(Map.Entry::getKey)
                .toList();
    }

    public synchronized void forget(long node) {
        listedIn.remove(node);
        awaited.remove(node);
    }

    synchronized boolean awaitsNone() {
        return awaited.isEmpty() && forUnknownNodes.isOver();
    }

    private record Wait(long until, boolean needsNewEpoch) {

        boolean isOver() {
            return System.nanoTime() - until >= 0;
        }
    }
}
