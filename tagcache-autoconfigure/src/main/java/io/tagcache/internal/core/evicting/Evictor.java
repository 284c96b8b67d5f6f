package io.tagcache.internal.core.evicting;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.micrometer.observation.Observation;
import io.tagcache.TagsEvictedEvent;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Receipt;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import io.tagcache.internal.transaction.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationEventPublisher;

/** The one path that every eviction takes. */
public final class Evictor {

    private static final Log logger = LogFactory.getLog(Evictor.class);

    private static final ThreadLocal<Boolean> IN_LISTENER = ThreadLocal.withInitial(() -> false);
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(2);

    private final Store store;
    private final RepeatedEvictions repeats;
    private final ApplicationEventPublisher events;
    private final boolean verifies;

    /** The writes and evictions in progress. */
    private final AtomicInteger unfinished = new AtomicInteger();

    /** Takes how far the database's replicas may be behind, and whether hits are verified. */
    public Evictor(Store store, Duration replicaLag, ApplicationEventPublisher events, boolean verifies) {
        this.store = store;
        this.repeats = new RepeatedEvictions(store, replicaLag);
        this.events = events;
        this.verifies = verifies;
    }

    /**
     * Runs a write and its eviction under an intent. In a transaction only the commit waits for the intent to be
     * recorded, and by then the rest of the tags are known. Otherwise the write itself must wait.
     */
    public <T> CompletableFuture<T> underIntent(
            Supplier<PlannedEviction> plan, CallContext call, Supplier<CompletableFuture<T>> write) {
        boolean remote = store.isRemote();
        // The local store dies with its node, so there an intent serves only to explain a difference to the verifier.
        if (!remote && !verifies) {
            return write.get();
        }
        PlannedEviction planned = plan.get();
        Transaction transaction =
                planned.endsWithCaller() || call.isInReactiveTransaction() ? call.transaction() : null;
        List<String> ids = new ArrayList<>(planned.known());
        ids.addAll(planned.instead());
        if (ids.isEmpty() || (transaction != null && transaction.intend(planned.known()))) {
            return write.get();
        }
        Intent intent = intend(ids);
        return (remote ? call.resume(intent.recorded()) : intent.recorded())
                .thenCompose(recorded -> write.get())
                .whenComplete((outcome, error) -> intent.close());
    }

    public Intent intend(Collection<String> ids) {
        Intent intent = store.intend(ids);
        unfinished.incrementAndGet();
        return new Intent(intent.recorded(), () -> {
            intent.close();
            unfinished.decrementAndGet();
        });
    }

    /** Repeats the eviction of a write whose commit was not answered, and that may still land. */
    public void repeatLater(Collection<String> ids) {
        repeats.afterAbandonedWrite(ids);
    }

    /** Makes no more repeated evictions. Other nodes perform their intents. */
    public void close() {
        repeats.close();
    }

    /** Gives the writes and evictions in progress some time to end. Other nodes perform the intents of the rest. */
    public void drain() {
        long end = System.nanoTime() + LONGEST_DRAIN.toNanos();
        while (unfinished.get() > 0 && System.nanoTime() - end < 0) {
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }

    /**
     * Evicts when the caller's transaction commits, or now if it has none.
     *
     * @param kind the label of the observation
     * @param ids all that is evicted
     * @param tags the users' tags among it, as they wrote them
     */
    public CompletableFuture<?> evict(String kind, Collection<String> ids, Collection<String> tags, CallContext call) {
        if (ids.isEmpty() || (call.transaction() != null && call.transaction().evictLater(ids, tags))) {
            return deferred(call);
        } else if (call.isCancelled()) {
            repeats.afterAbandonedWrite(ids);
        }
        return evictNow(kind, ids, tags, Stamp.NONE, call);
    }

    /** An eviction that comes during the commit, as from a flush, has missed the commit's wait for intents. */
    public CompletableFuture<?> deferred(CallContext call) {
        return call.transaction() != null && call.transaction().isCommitting()
                ? call.resume(call.transaction().intentsRecorded())
                : completedFuture(true);
    }

    public CompletableFuture<Receipt> evictNow(
            String kind, Collection<String> ids, Collection<String> tags, Stamp since, CallContext call) {
        Observation observation = call.observe("tagcache.eviction", "kind", kind);
        repeats.afterReplicaLag(ids);
        CompletableFuture<Receipt> evicted = store.evict(ids, since);
        unfinished.incrementAndGet();
        evicted.thenRun(unfinished::decrementAndGet);
        return call.resume(evicted).thenApply(receipt -> {
            observation.stop();
            if (logger.isDebugEnabled()) {
                logger.debug((receipt.position().isKnown() ? "Evicted " : "Evicted, and kept for replay to Redis: ")
                        + TagIds.forLog(ids));
            }
            if (!tags.isEmpty()) {
                publish(new TagsEvictedEvent(new LinkedHashSet<>(tags)));
            }
            return receipt;
        });
    }

    /** Returns whether this thread is running a listener for {@link TagsEvictedEvent}. */
    public static boolean isInListener() {
        return IN_LISTENER.get();
    }

    private void publish(TagsEvictedEvent event) {
        boolean outer = isInListener();
        IN_LISTENER.set(true);
        try {
            events.publishEvent(event);
        } catch (RuntimeException e) {
            logger.error("A listener for TagsEvictedEvent failed; the eviction stands", e);
        } finally {
            IN_LISTENER.set(outer);
        }
    }
}
