package io.tagcache.internal.redis.entries;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Header;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The fills that no caller waits for. They gather for a millisecond, because both sides take much less time for many fills
 * in one write than for a write each. A request for the key of such a fill follows it, so this node never finds an
 * entry missing that it has loaded.
 */
public final class FillQueue {

    private static final long GATHERING_MILLIS = 1;

    /** The most that is queued or on its way: about a thousand entries with three tags, or 40 MB. */
    private static final int MOST_WEIGHT = 10_000;

    private final Function<Fill, CompletableFuture<Fill.Result>> sender;
    private final Consumer<Runnable> together;
    private final Map<String, Queued> unanswered = new ConcurrentHashMap<>();
    private final AtomicInteger weight = new AtomicInteger();
    private List<Queued> gathered = new ArrayList<>();

    public FillQueue(Function<Fill, CompletableFuture<Fill.Result>> sender, Consumer<Runnable> together) {
        this.sender = sender;
        this.together = together;
    }

    /** Queues a fill, which is sent at once if it is urgent, and returns false if there is no room for it. There is none for a large value, since the requests that followed it would wait for its upload. */
    public boolean offer(
            Fill fill, boolean urgent, Consumer<Fill.Result> whenAnswered, ScheduledExecutorService ioThread) {
        Header header = fill.entry().header();
        int valueWeight = ScriptStep.weightOf(header.size());
        int own = 1 + 2 * header.tags().size() + valueWeight;
        if (weight.addAndGet(own) > MOST_WEIGHT || valueWeight >= ScriptStep.LARGE) {
            weight.addAndGet(-own);
            return false;
        }
        Queued queued = new Queued(fill, whenAnswered, own, new CompletableFuture<>());
        unanswered.put(fill.key().id(), queued);
        if (gather(queued) || urgent) {
            try {
                ioThread.schedule(this::send, urgent ? 0 : GATHERING_MILLIS, MILLISECONDS);
            } catch (RejectedExecutionException stopping) {
                send();
            }
        }
        return true;
    }

    /** Returns whether the key has a fill that has not been answered. */
    public boolean has(String keyId) {
        return !unanswered.isEmpty() && unanswered.containsKey(keyId);
    }

    /** Sends the key's fill now. The future completes when it has been answered, and never fails. */
    public CompletableFuture<?> hurry(String keyId) {
        Queued queued = unanswered.get(keyId);
        send();
        return queued == null ? CompletableFuture.completedFuture(true) : queued.answered();
    }

    /** Sends all fills now. The future completes when they have been answered, and never fails. */
    public CompletableFuture<?> drain() {
        send();
        return CompletableFuture.allOf(
                unanswered.values().stream().map(Queued::answered).toArray(CompletableFuture[]::new));
    }

    /** Returns whether the fill is the first of its batch. */
    private synchronized boolean gather(Queued queued) {
        gathered.add(queued);
        return gathered.size() == 1;
    }

    private synchronized List<Queued> takeBatch() {
        List<Queued> batch = gathered;
        gathered = new ArrayList<>();
        return batch;
    }

    private void send() {
        List<Queued> batch = takeBatch();
        if (!batch.isEmpty()) {
            together.accept(() -> batch.forEach(this::sendOne));
        }
    }

    private void sendOne(Queued queued) {
        sender.apply(queued.fill()).thenAccept(queued.whenAnswered()).whenComplete((result, error) -> {
            unanswered.remove(queued.fill().key().id(), queued);
            weight.addAndGet(-queued.weight());
            queued.answered().complete(true);
        });
    }

    private record Queued(
            Fill fill, Consumer<Fill.Result> whenAnswered, int weight, CompletableFuture<Boolean> answered) {}
}
