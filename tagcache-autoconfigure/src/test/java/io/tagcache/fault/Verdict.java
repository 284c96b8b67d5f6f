package io.tagcache.fault;

import io.tagcache.fault.History.Event;
import io.tagcache.fault.History.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Holds every read against the evictions that had returned when it began: it must not get an older version than they
 * evicted for. An eviction binds its own node at once, and others too, but for the two documented limits. The
 * write of a killed node, whose eviction never returned, binds all nodes three leases later. With a journal, every write
 * binds all nodes a second later, whoever made it, and no limit excuses that.
 */
final class Verdict {

    static final long RECOVERY = TimeUnit.SECONDS.toNanos(3);
    private static final long JOURNAL_LAG = TimeUnit.SECONDS.toNanos(1);

    long operations;
    long strictReads;
    long evictions;
    long keptEvictions;
    long orphanedWrites;
    long outsideWrites;
    long exceptions;
    long violations;

    /** Reads that a limit would have allowed to be stale, and those of them that were. */
    long excusableReads;

    long staleByCutOff;
    long staleByFailover;

    /** The longest time after a kill, in nanoseconds, at which a read still missed the killed node's write. */
    long longestRecovery;

    /** The first few violations. */
    final List<Violation> examples = new ArrayList<>();

    private final List<Event> writes = new ArrayList<>();
    private final List<Event> replays = new ArrayList<>();
    private final Floors returned = new Floors();
    private final Floors delivered = new Floors();
    private final Floors orphaned = new Floors();
    private final Floors forAll = new Floors();
    private final Map<Integer, Floors> forNode = new HashMap<>();

    /**
     * A failover whose old primary lived on.
     *
     * @param began when the replica could first have been promoted
     * @param noticed one lease after the replica had taken over
     */
    record Failover(long began, long noticed) {}

    /** A time in which the node at one place could not reach Redis, while the others could. */
    record CutOff(int place, long began, long ended) {

        boolean covers(Event write) {
            return Fleet.placeOf(write.node()) == place && began < write.time() && write.time() < ended;
        }
    }

    record Violation(Event read, List<Event> missed) {}

    Verdict(Path histories, List<Failover> failovers, List<CutOff> cutOffs, boolean journal) {
        History.forEach(histories, this::collect);
        writes.sort(Comparator.comparingInt(Event::version).reversed());
        for (Event write : writes) {
            if (journal) {
                List.of(returned, delivered, forAll).forEach(floors -> floors.add(write, write.time() + JOURNAL_LAG));
            }
            if (write.kind() == Kind.OUTSIDE) {
                continue;
            } else if (write.kind() == Kind.ORPHANED) {
                orphaned.add(write, write.time());
                List.of(returned, delivered, forAll).forEach(floors -> floors.add(write, write.time() + RECOVERY));
                continue;
            }
            returned.add(write, write.time());
            forNode.computeIfAbsent(write.node(), node -> new Floors()).add(write, write.time());
            long deliveredAt = deliveredAt(write, cutOffs);
            delivered.add(write, deliveredAt);
            forAll.add(write, afterFailover(deliveredAt, failovers));
        }
        History.forEach(histories, event -> {
            if (event.kind() == Kind.READ) {
                check(event);
            }
        });
    }

    private void collect(Event event) {
        switch (event.kind()) {
            case EVICTED, KEPT -> {
                writes.add(event);
                evictions++;
                keptEvictions += event.kind() == Kind.KEPT ? 1 : 0;
            }
            case ORPHANED -> {
                writes.add(event);
                orphanedWrites++;
            }
            case OUTSIDE -> {
                writes.add(event);
                outsideWrites++;
            }
            case REPLAYED -> replays.add(event);
            case THREW -> exceptions++;
            default -> {}
        }
        operations += event.kind() == Kind.REPLAYED || event.kind() == Kind.ORPHANED ? 0 : 1;
    }

    /** An eviction counts as delivered when it returns, unless it was kept by a node that alone was cut off. */
    private long deliveredAt(Event write, List<CutOff> cutOffs) {
        if (write.kind() == Kind.EVICTED || cutOffs.stream().noneMatch(cutOff -> cutOff.covers(write))) {
            return write.time();
        }
        return replays.stream()
                .filter(replay -> replay.node() == write.node() && replay.time() > write.time())
                .mapToLong(replay -> replay.time() + TimeUnit.MICROSECONDS.toNanos(replay.version()))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private static long afterFailover(long delivered, List<Failover> failovers) {
        return failovers.stream()
                .filter(failover -> failover.began() < delivered && delivered < failover.noticed())
                .mapToLong(Failover::noticed)
                .max()
                .orElse(delivered);
    }

    private void check(Event read) {
        Floors own = forNode.get(read.node());
        int required = Math.max(forAll.at(read), own == null ? 0 : own.at(read));
        int latest = returned.at(read);
        strictReads += required == latest ? 1 : 0;
        excusableReads += required == latest ? 0 : 1;
        if (read.version() < required) {
            if (violations++ < 10) {
                List<Event> missed = writes.stream()
                        .filter(write -> write.row() == read.row())
                        .filter(write -> read.version() < write.version() && write.version() <= required)
                        .limit(3)
                        .toList();
                examples.add(new Violation(read, missed));
            }
        } else if (read.version() < delivered.at(read)) {
            staleByFailover++;
        } else if (read.version() < latest) {
            staleByCutOff++;
        } else if (read.version() < orphaned.at(read)) {
            longestRecovery = Math.max(longestRecovery, read.time() - orphaned.since(read));
        }
    }

    /** For each row, the least version that a read may get from each time on. */
    private static final class Floors {

        private final Map<Integer, NavigableMap<Long, Integer>> rows = new HashMap<>();

        /** Takes a row's writes, the latest version first. */
        void add(Event write, long from) {
            NavigableMap<Long, Integer> steps = rows.computeIfAbsent(write.row(), row -> new TreeMap<>());
            if (steps.isEmpty() || from < steps.firstKey()) {
                steps.put(from, write.version());
            }
        }

        /** Returns the time from which the floor at a read holds. There must be one. */
        long since(Event read) {
            return rows.get(read.row()).lowerKey(read.time());
        }

        int at(Event read) {
            NavigableMap<Long, Integer> steps = rows.get(read.row());
            Map.Entry<Long, Integer> step = steps == null ? null : steps.lowerEntry(read.time());
            return step == null ? 0 : step.getValue();
        }
    }
}
