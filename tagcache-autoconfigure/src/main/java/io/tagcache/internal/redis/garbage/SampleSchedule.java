package io.tagcache.internal.redis.garbage;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Says when the {@link Pruner} next samples each large set. The pause doubles with each good sample, so a set that nobody
 * adds to costs next to nothing. Times are those of {@link System#nanoTime}.
 */
final class SampleSchedule {

    static final int MOST_SETS = 10_000;

    private static final long SHORTEST_PAUSE = Duration.ofSeconds(1).toNanos();
    private static final long LONGEST_PAUSE = Duration.ofMinutes(5).toNanos();
    private static final long LONGEST_WAIT_AFTER_GROWTH = Duration.ofSeconds(8).toNanos();

    private final Map<String, Next> byTag = new ConcurrentHashMap<>();

    void add(String tag, long now) {
        if (byTag.size() < MOST_SETS) {
            byTag.put(tag, new Next(now + SHORTEST_PAUSE, SHORTEST_PAUSE));
        }
    }

    void remove(String tag) {
        byTag.remove(tag);
    }

    /** Notes that entries are being added to a set, and returns whether the set is on the schedule. */
    boolean grew(String tag, long now) {
        long latest = now + LONGEST_WAIT_AFTER_GROWTH;
        return byTag.computeIfPresent(tag, (same, next) -> next.at - latest > 0 ? new Next(latest, next.pause) : next)
                != null;
    }

    void sampled(String tag, boolean needsSweep, long now) {
        byTag.computeIfPresent(tag, (same, last) -> {
            long pause = Math.min(2 * (needsSweep ? SHORTEST_PAUSE : last.pause), LONGEST_PAUSE);
            return new Next(now + pause, pause);
        });
    }

    /** Returns the tags whose sets are due, the most overdue first. */
    List<String> due(long now, int limit) {
        return byTag.entrySet().stream()
                .filter(set -> now - set.getValue().at >= 0)
                .sorted(Comparator.comparingLong(set -> set.getValue().at - now))
                .limit(limit)
                .map(Map.Entry::getKey)
                .toList();
    }

    private record Next(long at, long pause) {}
}
