package io.tagcache.internal.redis.garbage;

import io.tagcache.internal.redis.entries.EntryInspector;
import io.tagcache.internal.redis.entries.Promotion;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.outage.CircuitBreaker;
import io.tagcache.internal.store.Background;
import io.tagcache.internal.store.Header;
import java.time.Duration;
import java.util.List;

/** Joins the parts that give back memory in Redis, and runs their chores. */
public final class GarbageCollector implements Promotion.Listener {
    private static final Duration CLEANING_PAUSE = Duration.ofMillis(250);
    private static final Duration ADOPTION_PAUSE = Duration.ofSeconds(2);

    public final RedisHistory history;
    public final SweepJournal journal;
    public final Sweeper sweeper;

    private final CircuitBreaker breaker;
    private final Pruner pruner;

    public GarbageCollector(LocalNode self, CircuitBreaker breaker, EntryInspector inspector) {
        this.breaker = breaker;
        this.history = new RedisHistory(breaker::forCalls, inspector);
        TagSets sets = new TagSets(self.layout, inspector, history);
        this.journal = new SweepJournal(self);
        this.sweeper = new Sweeper(sets, journal);
        this.pruner = new Pruner(sets, sweeper);
    }

    public void scheduleOn(Background thread) {
        thread.repeat(
                CLEANING_PAUSE,
                () -> breaker.ifConnected(log -> {
                    sweeper.sweep(log.pipeline());
                    history.sendNotes(log);
                }));
        thread.repeat(CLEANING_PAUSE, () -> breaker.ifConnected(log -> pruner.prune(log.pipeline())));
        thread.repeat(ADOPTION_PAUSE, () -> breaker.ifConnected(sweeper::adopt));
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
