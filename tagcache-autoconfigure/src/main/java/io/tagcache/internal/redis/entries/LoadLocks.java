package io.tagcache.internal.redis.entries;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.SetArgs;
import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.redis.connection.RedisErrors;
import io.tagcache.internal.store.Store;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The load locks that this node holds. They expire soon unless renewed, so those of a dead node go by themselves. */
public final class LoadLocks {
    /** A load that has run for this long is taken to hang, and its lock is left to expire. */
    private static final long LONGEST_HOLD = Duration.ofMinutes(5).toNanos();

    private final KeyLayout layout;
    private final long expiry;
    private final Map<Long, Held> held = new ConcurrentHashMap<>();

    /** The locks that a failed link may have left in Redis, where callers of their keys would wait for them to expire. */
    private final Map<Long, String> orphans = new ConcurrentHashMap<>();

    public LoadLocks(KeyLayout layout, Duration expiry) {
        this.layout = layout;
        this.expiry = expiry.toMillis();
    }

    /** Gives whether the lock was free. {@code large} chooses the connection over which the entry will be read. */
    CompletableFuture<Boolean> take(Link link, String id, long lock, boolean large) {
        if (lock == Store.NO_LOCK) {
            return completedFuture(true);
        }
        byte[] name = layout.key(KeyLayout.LOCK, id).getBytes(UTF_8);
        return link.send(
                        0,
                        large,
                        redis -> redis.set(
                                name,
                                ScriptStep.token(lock),
                                SetArgs.Builder.nx().px(expiry)))
                .whenComplete((answer, error) -> {
                    if (answer != null) {
                        held.put(lock, new Held(id, System.nanoTime()));
                    } else if (error != null && !RedisErrors.isRefusal(error)) {
                        // The command may still take the lock, if the server was only stalled.
                        orphans.put(lock, id);
                    }
                })
                .thenApply(Objects::nonNull);
    }

    /** Is told of a lock that a script has released. */
    public void forget(long lock) {
        held.remove(lock);
    }

    /**
     * Deletes the lock of a key whose entry has just been sent or found, without asking whose it is. If it has passed to another
     * node, the callers that it held back find that entry.
     */
    void delete(Pipeline pipeline, String id, long lock) {
        if (held.remove(lock) != null) {
            orphanOnFailure(pipeline.delete(layout.key(KeyLayout.LOCK, id)), id, lock);
        }
    }

    /** Releases a lock if this node still holds it, or as soon as there is a link again. */
    public void release(@Nullable Pipeline pipeline, String id, long lock) {
        if (held.remove(lock) == null) {
            return;
        } else if (pipeline == null) {
            orphans.put(lock, id);
        } else {
            unlock(pipeline, id, lock);
        }
    }

    public void releaseOrphans(Pipeline pipeline) {
        orphans.forEach((lock, id) -> {
            orphans.remove(lock);
            unlock(pipeline, id, lock);
        });
    }

    private void unlock(Pipeline pipeline, String id, long lock) {
        orphanOnFailure(
                pipeline.run(new ScriptStep(Script.UNLOCK, id, ScriptStep.token(lock)).on(id, KeyLayout.LOCK)),
                id,
                lock);
    }

    private void orphanOnFailure(CompletableFuture<?> released, String id, long lock) {
        released.whenComplete((done, error) -> {
            if (error != null && !RedisErrors.isRefusal(error)) {
                orphans.put(lock, id);
            }
        });
    }

    public void renew(Pipeline pipeline) {
        long now = System.nanoTime();
        held.values().removeIf(lock -> now - lock.since() > LONGEST_HOLD);
        held.forEach(
                (token, lock) -> pipeline.run(new ScriptStep(Script.RENEW, lock.id(), ScriptStep.token(token), expiry)
                        .on(lock.id(), KeyLayout.LOCK)));
    }

    private record Held(String id, long since) {}
}
