package io.tagcache.internal.redis;

import io.tagcache.internal.store.Background;
import io.tagcache.internal.store.Header;
import java.time.Duration;
import java.util.List;

/** Joins the parts that give back memory in Redis, and runs their chores. */
final class GarbageCollector implements Promotion.Listener {
    private static final Duration CLEANING_PAUSE = Duration.ofMillis(250);
    private static final Duration ADOPTION_PAUSE = Duration.ofSeconds(2);

    final RedisHistory history;
    final SweepJournal journal;
    final Sweeper sweeper;

    private final RedisAccess redis;
    private final Pruner pruner;

    GarbageCollector(LocalNode self, RedisAccess redis, EntryInspector inspector) {
        this.redis = redis;
        this.history = new RedisHistory(redis::forCalls, inspector);
        TagSets sets = new TagSets(self.layout, inspector, history);
        this.journal = new SweepJournal(self);
        this.sweeper = new Sweeper(sets, journal);
        this.pruner = new Pruner(sets, sweeper);
    }

    void scheduleOn(Background thread) {
        thread.repeat(
                CLEANING_PAUSE,
                () -> redis.withLog(log -> {
                    sweeper.sweep(log.pipeline());
                    history.sendNotes(log);
                }));
        thread.repeat(CLEANING_PAUSE, () -> redis.ifConnected(pruner::prune));
        thread.repeat(ADOPTION_PAUSE, () -> redis.withLog(sweeper::adopt));
    }

    @Override
    public void attached(List<String> tags) {
        pruner.attached(tags);
    }

    @Override
    public void removed(String keyId, Header header, String evictedBy) {
        history.swept(keyId, header, evictedBy);
    }

    @Override
    public void stranded(String keyId, String evictedBy) {
        sweeper.add(evictedBy, keyId);
    }
}
