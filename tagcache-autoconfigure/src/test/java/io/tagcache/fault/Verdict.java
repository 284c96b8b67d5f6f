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
 * evicted for. An eviction binds its own node at once, and others too, but for the two documented limits.
 */
final class Verdict {

    long operations;
    long strictReads;
    long evictions;
    long keptEvictions;
    long exceptions;
    long violations;

    /** Reads that a limit would have allowed to be stale, and those of them that were. */
    long excusableReads;

    long excusedReads;

    /** The first few violations. */
    final List<Violation> examples = new ArrayList<>();

    private final List<Event> writes = new ArrayList<>();
    private final List<Event> replays = new ArrayList<>();
    private final Floors returned = new Floors();
    private final Floors forAll = new Floors();
    private final Map<Integer, Floors> forNode = new HashMap<>();

    /**
     * A failover whose old primary lived on.
     *
     * @param began when the replica could first have been promoted
     * @param noticed one lease after the sentinels named it
     */
    record Failover(long began, long noticed) {}

    record Violation(Event read, int requiredVersion) {}

    Verdict(Path histories, List<Failover> failovers) {
        History.forEach(histories, this::collect);
        writes.sort(Comparator.comparingInt(Event::version).reversed());
        for (Event write : writes) {
            returned.add(write, write.time());
            forNode.computeIfAbsent(write.node(), node -> new Floors()).add(write, write.time());
            forAll.add(write, bindsOthersFrom(write, failovers));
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
            case REPLAYED -> replays.add(event);
            case THREW -> exceptions++;
            default -> {}
        }
        operations += event.kind() == Kind.REPLAYED ? 0 : 1;
    }

    private long bindsOthersFrom(Event write, List<Failover> failovers) {
        long delivered = write.kind() == Kind.EVICTED
                ? write.time()
                : replays.stream()
                        .filter(replay -> replay.node() == write.node() && replay.time() > write.time())
                        .mapToLong(replay -> replay.time() + TimeUnit.MICROSECONDS.toNanos(replay.version()))
                        .min()
                        .orElse(Long.MAX_VALUE);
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
                examples.add(new Violation(read, required));
            }
        } else if (read.version() < latest) {
            excusedReads++;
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

        int at(Event read) {
            NavigableMap<Long, Integer> steps = rows.get(read.row());
            Map.Entry<Long, Integer> step = steps == null ? null : steps.lowerEntry(read.time());
            return step == null ? 0 : step.getValue();
        }
    }
}
