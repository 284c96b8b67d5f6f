package io.tagcache.internal.redis.garbage;

import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.store.Futures;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keeps tag sets in proportion to their live entries. Redis tells nobody when an entry expires, so this samples the
 * large sets that this node adds to, and has one swept when much of its sample has gone. A small set is left to expire.
 */
final class Pruner {

    /** One promoted entry in this many is looked at, so a set is likely to be noticed by the time it has this many members. */
    private static final int LARGE = 32;

    private static final int SAMPLE = 20;
    private static final int SETS_PER_TURN = 10;
    private static final int MOST_TAGS = 10_000;
    private static final long SHORTEST_PAUSE = Duration.ofSeconds(1).toNanos();
    private static final long LONGEST_PAUSE = Duration.ofSeconds(8).toNanos();

    private final TagSets sets;
    private final Sweeper sweeper;
    private final Set<String> candidates = ConcurrentHashMap.newKeySet();
    private final Map<String, Visit> watched = new ConcurrentHashMap<>();

    Pruner(TagSets sets, Sweeper sweeper) {
        this.sets = sets;
        this.sweeper = sweeper;
    }

    void attached(List<String> tags) {
        if (ThreadLocalRandom.current().nextInt(LARGE) == 0) {
            for (String tag : tags) {
                if (candidates.size() < MOST_TAGS && !watched.containsKey(tag)) {
                    candidates.add(tag);
                }
            }
        }
    }

    /** Samples the sets that are due. It blocks, and throws if Redis fails. */
    void prune(Pipeline pipeline) {
        Futures.each(List.copyOf(candidates), tag -> consider(pipeline, tag)).join();
        long now = System.nanoTime();
        List<Visit> due = watched.values().stream()
                .filter(visit -> now - visit.dueAt() >= 0)
                .sorted(Comparator.comparingLong(visit -> visit.dueAt() - now))
                .limit(SETS_PER_TURN)
                .toList();
        due.forEach(visit -> visit(pipeline, visit));
    }

    private CompletableFuture<Long> consider(Pipeline pipeline, String tag) {
        candidates.remove(tag);
        return TagSets.size(pipeline, tag).thenApply(size -> {
            if (size >= LARGE && watched.size() < MOST_TAGS) {
                watch(tag, SHORTEST_PAUSE);
            }
            return size;
        });
    }

    private void visit(Pipeline pipeline, Visit visit) {
        String tag = visit.tag();
        List<String> ids = TagSets.sample(pipeline, tag, SAMPLE).join();
        int strays = sets.clean(
                pipeline, ids.stream().map(id -> new TagSets.Member(tag, id)).toList());
        if (ids.size() < SAMPLE) {
            watched.remove(tag);
        } else if (strays >= SAMPLE / 4) {
            sweeper.add(tag, "");
            watch(tag, 2 * SHORTEST_PAUSE);
        } else {
            watch(tag, Math.min(2 * visit.pause(), LONGEST_PAUSE));
        }
    }

    private void watch(String tag, long pause) {
        watched.put(tag, new Visit(tag, System.nanoTime() + pause, pause));
    }

    private record Visit(String tag, long dueAt, long pause) {}
}
