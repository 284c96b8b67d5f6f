package io.tagcache.internal.redis;

import static io.tagcache.internal.redis.KeyLayout.LOCK;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The load locks that this node holds. They expire soon unless renewed, so those of a dead node go by themselves. */
final class LoadLocks {

    /** A load that has run for this long is taken to hang, and its lock is left to expire. */
    private static final long LONGEST_HOLD = Duration.ofMinutes(5).toNanos();

    private final Duration expiry;
    private final Map<Long, Held> held = new ConcurrentHashMap<>();
    private final Map<Long, String> orphans = new ConcurrentHashMap<>();

    LoadLocks(Duration expiry) {
        this.expiry = expiry;
    }

    /** Notes a lock, and the reservation that came with it if there was one. */
    void taken(String id, long lock, @Nullable Reservation reservation) {
        held.put(lock, new Held(id, System.nanoTime(), reservation));
    }

    @Nullable
    Reservation reservationOf(long lock) {
        Held found = held.get(lock);
        return found == null ? null : found.reservation();
    }

    boolean holds(long lock) {
        return held.containsKey(lock);
    }

    void forget(long lock) {
        held.remove(lock);
    }

    void release(Pipeline pipeline, String id, long lock) {
        pipeline.run(new ScriptStep(Script.UNLOCK, id, ScriptStep.token(lock)).on(id, LOCK));
    }

    /** Notes a lock that a failed link may have left in Redis, where callers of its key would wait for it to expire. */
    void orphan(String id, long lock) {
        orphans.put(lock, id);
    }

    void releaseOrphans(Pipeline pipeline) {
        orphans.forEach((lock, id) -> {
            orphans.remove(lock);
            release(pipeline, id, lock);
        });
    }

    void renew(Pipeline pipeline) {
        long now = System.nanoTime();
        held.values().removeIf(lock -> now - lock.since() > LONGEST_HOLD);
        held.forEach((token, lock) ->
                pipeline.run(new ScriptStep(Script.RENEW, lock.id(), ScriptStep.token(token), expiry.toMillis())
                        .on(lock.id(), LOCK)));
    }

    private record Held(String id, long since, @Nullable Reservation reservation) {}
}
