package io.tagcache.internal.redis.entries;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tagcache.internal.redis.entries.YoungEntries.Young;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Decides when this node's young entries are promoted. Many are evicted before their turn, and then cost nothing more.
 *
 * <p>While fills keep coming, promotion gets a small share of the time. It gets all that it needs when they stop, when an entry
 * is getting too old for its short life or for the log, when the waiting entries take too much heap, and when somebody asks.
 */
public final class Promoter {
    /** How long Redis keeps an entry that is not promoted. */
    static final Duration YOUNG_LIFE = Duration.ofMinutes(2);

    private static final long LEAST_AGE = Duration.ofMillis(250).toNanos();
    private static final long MOST_AGE = YOUNG_LIFE.dividedBy(2).toNanos();

    /** The rest for each piece of a batch's {@linkplain Young#work work}. It is some hundred times what Redis spends on one, its later sweep included. */
    private static final long REST_PER_WORK = Duration.ofMillis(2).toNanos();

    /** The logs in Redis and in the nodes reach back further than this. */
    private static final int MOST_TAGS_BEHIND = 30_000;

    /** Past half of this, promotion does not rest. Past all of it, fills wait for it. */
    private static final long MOST_HEAP_BYTES =
            Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 32);

    /** A fill waits only for a second, so large batches can still outrun a distant Redis. Past this, their entries stay young. */
    private static final long LAST_RESORT_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 8;

    // The heap of a batch's entries. The more of them share a tag, the less each costs.
    private static final long SMALL_BATCH = 100_000;
    private static final long LARGE_BATCH = MOST_HEAP_BYTES / 3;

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final LocalNode self;
    private final EntryInspector inspector;
    private final Promotion promotion;
    private final YoungEntries waiting = new YoungEntries();
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<Boolean>> heldFills = new ConcurrentLinkedQueue<>();

    /** The share of the running batch's heap for which the work is done. Held fills go on as it grows, and need not wait for the batch's end. */
    private final AtomicLong paidBytes = new AtomicLong();

    private volatile long lastFillAt = System.nanoTime();
    private long restsUntil = System.nanoTime();

    public Promoter(LocalNode self, EntryInspector inspector, Promotion promotion) {
        this.self = self;
        this.inspector = inspector;
        this.promotion = promotion;
    }

    /** Takes an entry that has been stored. The future completes at once, unless fills are outrunning promotion. */
    public CompletableFuture<Boolean> add(String keyId, Header header, Stamp stamp) {
        Young entry = new Young(keyId, header, stamp, self.cursor.tagsApplied());
        lastFillAt = entry.filledAt;
        if (waiting.heapBytes() < LAST_RESORT_HEAP_BYTES) {
            waiting.add(entry);
        }
        if (hasRoom()) {
            return completedFuture(true);
        }
        CompletableFuture<Boolean> held = new CompletableFuture<>();
        heldFills.add(held);
        return held.completeOnTimeout(false, 1, SECONDS);
    }

    private boolean hasRoom() {
        return waiting.heapBytes() - paidBytes.get() <= MOST_HEAP_BYTES;
    }

    public YoungEntries waiting() {
        return waiting;
    }

    /** Asks for all entries that are waiting now. The future completes when they are promoted, in an outage, or after ten seconds. */
    public CompletableFuture<Boolean> promoteAll() {
        if (waiting.oldest() == null) {
            return completedFuture(true);
        }
        Request request = new Request(System.nanoTime(), new CompletableFuture<>());
        requests.add(request);
        return request.done().completeOnTimeout(false, LONGEST_WAIT.toNanos(), NANOSECONDS);
    }

    /** Promotes the entry under a key, whichever node has filled it. */
    public CompletableFuture<Boolean> promoteNow(LogReader log, String keyId) {
        return inspector
                .fetch(log.pipeline(), keyId)
                .thenCompose(found -> found.filter(StoredEntry::isYoung)
                        .map(entry -> promotion
                                .run(log, List.of(new Young(keyId, entry.header(), entry.validAsOf(), 0)), work -> {})
                                .thenApply(done -> true))
                        .orElseGet(() -> completedFuture(true)));
    }

    /** Promotes what is due. One thread calls it. It blocks, and throws if Redis fails; the next turn goes on from there. */
    public void takeTurn(LogReader log) {
        while (!Thread.currentThread().isInterrupted()) {
            List<Young> batch = dueAt(System.nanoTime());
            if (batch.isEmpty()) {
                release(heldFills);
                return;
            }
            promote(log, batch);
        }
    }

    private void promote(LogReader log, List<Young> batch) {
        long work = batch.stream().mapToLong(Young::work).sum();
        long bytesPerWork = batch.stream().mapToLong(entry -> entry.heapBytes).sum() / work;
        try {
            promotion
                    .run(log, batch, done -> {
                        paidBytes.addAndGet(done * bytesPerWork);
                        if (hasRoom()) {
                            release(heldFills);
                        }
                    })
                    .join();
        } finally {
            // After a bug the batch is given up, or it would hold up all later ones.
            waiting.remove(log.link().broken().isDone() ? List.of() : batch);
            paidBytes.set(0);
        }
        restsUntil = System.nanoTime() + REST_PER_WORK * work;
    }

    /** Lets those go on who wait for promotions, which cannot be made in an outage. */
    public void giveUpRequests() {
        release(heldFills);
        for (Request request = requests.poll(); request != null; request = requests.poll()) {
            request.done().complete(false);
        }
    }

    private List<Young> dueAt(long now) {
        for (Request request = requests.peek(); request != null; request = requests.peek()) {
            long madeAt = request.madeAt();
            List<Young> asked = waiting.batch(entry -> entry.wasFilledBy(madeAt), LARGE_BATCH);
            if (!asked.isEmpty()) {
                return asked;
            }
            requests.remove().done().complete(true);
        }
        Young oldest = waiting.oldest();
        if (oldest == null) {
            return List.of();
        } else if (waiting.heapBytes() > MOST_HEAP_BYTES / 2) {
            return waiting.batch(entry -> true, LARGE_BATCH);
        } else if (urgency(oldest, now) > 1) {
            return waiting.batch(entry -> urgency(entry, now) > 0.9, LARGE_BATCH);
        }
        boolean rested = now - restsUntil >= 0 || now - lastFillAt > LEAST_AGE;
        return rested ? waiting.batch(entry -> entry.wasFilledBy(now - LEAST_AGE), SMALL_BATCH) : List.of();
    }

    /** Returns how much an entry has used of the time for which it may wait, by the clock or by the log. */
    private double urgency(Young entry, long now) {
        return Math.max(
                (double) (now - entry.filledAt) / MOST_AGE,
                (double) (self.cursor.tagsApplied() - entry.tagsApplied) / MOST_TAGS_BEHIND);
    }

    private static void release(Queue<CompletableFuture<Boolean>> fills) {
        for (CompletableFuture<Boolean> fill = fills.poll(); fill != null; fill = fills.poll()) {
            fill.complete(true);
        }
    }

    private record Request(long madeAt, CompletableFuture<Boolean> done) {}
}
