package io.tagcache.redis;

import io.lettuce.core.ScanCursor;
import io.tagcache.store.Futures;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Gives back the memory of evicted entries, by going through the sets of the tags that this node has evicted, a page at
 * a time. Losing this work costs memory until the entries expire, never correctness.
 */
final class Sweeper {

    /** Hot entries are filled again within this time, and evictions of one tag merge. */
    private static final long DELAY = Duration.ofSeconds(1).toNanos();

    private static final long TURN = Duration.ofSeconds(1).toNanos();
    private static final int MOST_WAITING = 100_000;
    private static final int MOST_SETS_AT_ONCE = 50;
    private static final int MEMBERS_AT_ONCE = 500;

    private final TagSets sets;
    private final Map<String, Long> dueAt = new LinkedHashMap<>();
    private final Map<String, ScanCursor> scans = new ConcurrentHashMap<>();

    Sweeper(TagSets sets) {
        this.sets = sets;
    }

    synchronized void add(String tag) {
        if (dueAt.size() < MOST_WAITING) {
            dueAt.putIfAbsent(tag, System.nanoTime() + DELAY);
        }
    }

    synchronized int backlog() {
        return dueAt.size() + scans.size();
    }

    /** Sweeps for a while. It blocks, and throws if Redis fails; the next turn goes on from there. */
    void sweep(Pipeline pipeline) {
        long end = System.nanoTime() + TURN;
        while (System.nanoTime() - end < 0 && startDueScans()) {
            long began = System.nanoTime();
            List<String> tags = List.copyOf(scans.keySet());
            Futures.each(tags, tag -> sweepPage(pipeline, tag, MEMBERS_AT_ONCE / tags.size()))
                    .join();
            // Resting for as long as it worked leaves at least half of the server to the application.
            LockSupport.parkNanos(System.nanoTime() - began);
        }
    }

    private synchronized boolean startDueScans() {
        long now = System.nanoTime();
        Iterator<Map.Entry<String, Long>> waiting = dueAt.entrySet().iterator();
        while (waiting.hasNext() && scans.size() < MOST_SETS_AT_ONCE) {
            Map.Entry<String, Long> next = waiting.next();
            if (now - next.getValue() < 0) {
                break;
            }
            if (scans.putIfAbsent(next.getKey(), ScanCursor.INITIAL) == null) {
                waiting.remove();
            }
        }
        return !scans.isEmpty();
    }

    private CompletableFuture<Boolean> sweepPage(Pipeline pipeline, String tag, int limit) {
        return sets.scan(pipeline, tag, scans.getOrDefault(tag, ScanCursor.INITIAL), limit)
                .thenCompose(page -> sets.clean(pipeline, tag, page.members()).thenApply(strays -> {
                    scans.compute(tag, (unused, cursor) -> page.next().isFinished() ? null : page.next());
                    return true;
                }));
    }
}
