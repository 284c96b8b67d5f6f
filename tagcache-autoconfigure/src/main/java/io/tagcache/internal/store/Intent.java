package io.tagcache.internal.store;

import java.util.concurrent.CompletableFuture;

/**
 * A note in the store that some tags are about to be evicted. If this node dies while it is open, others evict them.
 *
 * @param recorded completes when the note is in the store, or when the store has turned out to be unavailable
 * @param onClose withdraws the note
 */
public record Intent(CompletableFuture<?> recorded, Runnable onClose) {

    /** An intent that needs no recording and no withdrawal. */
    public static final Intent NONE = new Intent(CompletableFuture.completedFuture(true), () -> {});

    /** Is called once, when the eviction has returned or is no longer needed. */
    public void close() {
        onClose.run();
    }
}
