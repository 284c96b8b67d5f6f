package io.tagcache.internal.redis.entries;

import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Store;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The fills that no caller waits for. They travel with the node's next request. A request for the key of such a fill follows
 * it, so this node never finds an entry missing that it has loaded.
 */
public final class FillQueue {
    /** The most that is queued or on its way: about a thousand entries with three tags, or 40 MB. */
    private static final int MOST_WEIGHT = 10_000;

    private final Function<Fill, CompletableFuture<Fill.Result>> sender;
    private final Map<String, Queued> unanswered = new ConcurrentHashMap<>();
    private final AtomicInteger weight = new AtomicInteger();

    public FillQueue(Function<Fill, CompletableFuture<Fill.Result>> sender) {
        this.sender = sender;
    }

    /**
     * Queues a fill, which is sent at once if no lock holds other nodes back, and returns false if there is no room for it. There is none for a large
     * value, since the requests that followed it would wait for its upload.
     */
    public boolean offer(Pipeline pipeline, Fill fill, Consumer<Fill.Result> whenAnswered) {
        Header header = fill.entry().header();
        int valueWeight = ScriptStep.weightOf(header.size());
        int own = 1 + 2 * header.tags().size() + valueWeight;
        if (weight.addAndGet(own) > MOST_WEIGHT || valueWeight >= ScriptStep.LARGE) {
            weight.addAndGet(-own);
            return false;
        }
        Queued queued = new Queued(pipeline, new CompletableFuture<>());
        unanswered.put(fill.key().id(), queued);
        CompletableFuture<Fill> turn = new CompletableFuture<>();
        turn.thenCompose(sender).thenAccept(whenAnswered).whenComplete((result, error) -> {
            unanswered.remove(fill.key().id(), queued);
            weight.addAndGet(-own);
            queued.answered().complete(true);
        });
        pipeline.withNextWrite(() -> turn.complete(fill));
        if (fill.lock() == Store.NO_LOCK) {
            pipeline.flushSoon();
        }
        return true;
    }

    /** Sends the key's fill now, and returns null if it has none. The future completes when it has been answered, and never fails. */
    public @Nullable CompletableFuture<?> hurry(String keyId) {
        Queued queued = unanswered.isEmpty() ? null : unanswered.get(keyId);
        return queued == null ? null : queued.hurry();
    }

    /** Sends all fills now. The future completes when they have been answered, and never fails. */
    public CompletableFuture<?> drain() {
        return Futures.each(unanswered.values(), Queued::hurry);
    }

    private record Queued(Pipeline pipeline, CompletableFuture<Boolean> answered) {
        CompletableFuture<Boolean> hurry() {
            pipeline.flushSoon();
            return answered;
        }
    }
}
