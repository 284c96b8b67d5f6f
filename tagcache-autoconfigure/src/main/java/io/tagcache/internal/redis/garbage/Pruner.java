package io.tagcache.internal.redis.garbage;

import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.store.Futures;
import java.util.List;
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

    private final TagSets sets;
    private final Sweeper sweeper;
    private final Set<String> candidates = ConcurrentHashMap.newKeySet();
    private final SampleSchedule schedule = new SampleSchedule();

    Pruner(TagSets sets, Sweeper sweeper) {
        this.sets = sets;
        this.sweeper = sweeper;
    }

    void attached(List<String> tags) {
        if (ThreadLocalRandom.current().nextInt(LARGE) == 0) {
            long now = System.nanoTime();
            for (String tag : tags) {
                if (!schedule.grew(tag, now) && candidates.size() < SampleSchedule.MOST_SETS) {
                    candidates.add(tag);
                }
            }
        }
    }

    /** Samples the sets that are due. It blocks, and throws if Redis fails. */
    void prune(Pipeline pipeline) {
        Futures.each(List.copyOf(candidates), tag -> consider(pipeline, tag)).join();
        schedule.due(System.nanoTime(), SETS_PER_TURN).forEach(tag -> sample(pipeline, tag));
    }

    private CompletableFuture<Long> consider(Pipeline pipeline, String tag) {
        candidates.remove(tag);
        return TagSets.size(pipeline, tag).thenApply(size -> {
            if (size >= LARGE) {
                schedule.add(tag, System.nanoTime());
            }
            return size;
        });
    }

    private void sample(Pipeline pipeline, String tag) {
        List<String> ids = TagSets.sample(pipeline, tag, SAMPLE).join();
        int strays = sets.clean(
                pipeline, ids.stream().map(id -> new TagSets.Member(tag, id)).toList());
        if (ids.size() < SAMPLE) {
            schedule.remove(tag);
            return;
        }
        boolean needsSweep = strays >= SAMPLE / 4;
        if (needsSweep) {
            sweeper.add(tag, "");
        }
        schedule.sampled(tag, needsSweep, System.nanoTime());
    }
}
