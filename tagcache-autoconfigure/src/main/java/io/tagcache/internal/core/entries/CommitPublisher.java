package io.tagcache.internal.core.entries;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.calls.CallFactory;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.evicting.Evictor;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Receipt;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.transaction.EnclosingLoad;
import io.tagcache.internal.transaction.StagedEntry;
import io.tagcache.internal.transaction.TransactionHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Does to the cache what an ended transaction has put off: its evictions as one batch, and then its fills. */
public final class CommitPublisher implements TransactionHost {

    private static final Duration SLOW = Duration.ofMillis(10);

    private final Store store;
    private final NearCache near;
    private final Evictor evictor;
    private final CallFactory calls;
    private final Function<String, CacheCore> caches;
    private final Predicate<Header> mayBeChanged;

    public CommitPublisher(
            Store store,
            NearCache near,
            Evictor evictor,
            CallFactory calls,
            Function<String, CacheCore> caches,
            Predicate<Header> mayBeChanged) {
        this.store = store;
        this.near = near;
        this.evictor = evictor;
        this.calls = calls;
        this.caches = caches;
        this.mayBeChanged = mayBeChanged;
    }

    @Override
    public Stamp position() {
        return near.position();
    }

    @Override
    public @Nullable EnclosingLoad currentLoad() {
        return CurrentLoad.get();
    }

    @Override
    public Intent intend(Collection<String> ids) {
        return evictor.intend(ids);
    }

    @Override
    public CompletableFuture<?> offIoThread(CompletableFuture<?> answer) {
        CallContext call = calls.nonBlocking();
        CompletableFuture<?> resumed = call.resume(answer);
        call.leave(resumed);
        return resumed;
    }

    @Override
    public boolean mayBeChanged(Header header) {
        return mayBeChanged.test(header);
    }

    @Override
    public void discarded(StagedEntry entry) {
        caches.apply(entry.cache()).counters().count(NotStored.TRANSACTION);
    }

    @Override
    public void publish(DeferredWork work) {
        if (!work.isEmpty()) {
            CallContext call = calls.blocking();
            call.await(publish(work, call));
        }
    }

    @Override
    public @Nullable Runnable publishUnlessSlow(DeferredWork work) {
        if (work.isEmpty()) {
            return null;
        }
        CallContext call = calls.blocking();
        CompletableFuture<?> published = publish(work, call);
        return call.awaitFor(published, SLOW) ? null : () -> call.await(published);
    }

    @Override
    public CompletableFuture<?> publishAsync(DeferredWork work) {
        CallContext call = calls.nonBlocking();
        CompletableFuture<?> published = publish(work, call);
        call.leave(published);
        return published;
    }

    private CompletableFuture<?> publish(DeferredWork work, CallContext call) {
        List<StagedEntry> entries = work.entries();
        if (work.ids().isEmpty()) {
            work.intents().forEach(Intent::close);
            return store(entries, Receipt.UNDELIVERED, call);
        } else if (work.mayCommitLater()) {
            evictor.repeatLater(work.ids());
        }
        Stamp since = entries.stream()
                .filter(StagedEntry::isPut)
                .map(entry -> entry.fill().stamp())
                .reduce(Stamp::min)
                .orElse(Stamp.NONE);
        return evictor.evictNow("transaction", work.ids(), work.tags(), since, call)
                .whenComplete((receipt, error) -> work.intents().forEach(Intent::close))
                .thenCompose(receipt -> store(since.isKnown() ? entries : StagedEntry.loads(entries), receipt, call));
    }

    /** A load is fenced by the transaction's own evictions too: it may have come before the write that they are for. */
    private CompletableFuture<?> store(List<StagedEntry> entries, Receipt evictions, CallContext call) {
        List<StagedEntry> awaited = new ArrayList<>();
        for (StagedEntry staged : entries) {
            if (staged.isPut() || !caches.apply(staged.cache()).writer().storeLater(staged.fill())) {
                awaited.add(staged);
            }
        }
        return store.together(awaited, staged -> {
            CacheWriter writer = caches.apply(staged.cache()).writer();
            Fill fill = staged.fill();
            return staged.isPut()
                    ? writer.overwrite(fill.key(), fill.entry(), fill.stamp(), evictions, call)
                    : writer.store(fill, call);
        });
    }
}
