package io.tagcache.internal.core.evicting;

import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Evicts again where readers may see a write only after its eviction, and so cache the old value once more. An intent
 * stays open until then, so that other nodes take over if this one ends first.
 */
final class RepeatedEvictions implements AutoCloseable {

    /** Nothing says when an abandoned write lands: it may be on the wire, or be waiting for a lock. */
    private static final List<Duration> AFTER_ABANDONED_WRITE =
            List.of(Duration.ofSeconds(1), Duration.ofSeconds(5), Duration.ofSeconds(30));

    private final Store store;
    private final Duration replicaLag;
    private volatile boolean closed;

    RepeatedEvictions(Store store, Duration replicaLag) {
        this.store = store;
        this.replicaLag = replicaLag;
    }

    /** Repeats an eviction when the database's replicas have its write. */
    void afterReplicaLag(Collection<String> ids) {
        if (!replicaLag.isZero()) {
            repeat(ids, Duration.ZERO);
        }
    }

    /** Repeats the eviction of a write that was cancelled, or whose commit was not answered, and that may still land. */
    void afterAbandonedWrite(Collection<String> ids) {
        AFTER_ABANDONED_WRITE.forEach(delay -> repeat(ids, delay));
    }

    private void repeat(Collection<String> ids, Duration delay) {
        Intent intent = store.intend(ids);
        CompletableFuture.delayedExecutor(delay.plus(replicaLag).toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                .execute(() -> {
                    if (!closed) {
                        store.evict(ids, Stamp.NONE).thenRun(intent::close);
                    }
                });
    }

    @Override
    public void close() {
        closed = true;
    }
}
