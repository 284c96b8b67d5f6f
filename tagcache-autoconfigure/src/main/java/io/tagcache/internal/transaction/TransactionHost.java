package io.tagcache.internal.transaction;

import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Stamp;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What transactions need from the cache that they are part of. */
public interface TransactionHost {

    /** Returns the stamp for data that is read from now on. */
    Stamp position();

    /** Returns the load that is running on this thread, if any. */
    @Nullable
    EnclosingLoad currentLoad();

    /** Tells the other nodes to evict these ids if this one dies before the intent is closed. It does not block. */
    Intent intend(Collection<String> ids);

    /** Returns a future that completes after the store's answer, on a thread that may run the application's code. */
    CompletableFuture<?> offIoThread(CompletableFuture<?> answer);

    /** Returns whether the calling thread has made changes that are going to evict the entry, and have not done so yet. */
    boolean mayBeChanged(Header header);

    /** Is told of an entry that was made in a transaction and will never be shared. */
    void discarded(StagedEntry entry);

    /** Does what a transaction has put off, and waits for it. */
    void publish(DeferredWork work);

    /** Does the same, but gives up after a moment, and then returns the rest of the wait, which this thread must run. */
    @Nullable
    Runnable publishUnlessSlow(DeferredWork work);

    /** Does what a transaction has put off, without blocking. */
    CompletableFuture<?> publishAsync(DeferredWork work);

    /**
     * What an ended transaction leaves to be done.
     *
     * @param ids all that it evicts
     * @param tags the users' tags among that, as they wrote them
     * @param entries the entries to share
     * @param intents those to close after the evictions
     * @param mayCommitLater whether the commit was sent and not confirmed, so that it may land after the evictions
     */
    record DeferredWork(
            List<String> ids,
            List<String> tags,
            List<StagedEntry> entries,
            List<Intent> intents,
            boolean mayCommitLater) {

        static final DeferredWork NONE = new DeferredWork(List.of(), List.of(), List.of(), List.of(), false);

        public boolean isEmpty() {
            return ids.isEmpty() && entries.isEmpty() && intents.isEmpty();
        }
    }
}
