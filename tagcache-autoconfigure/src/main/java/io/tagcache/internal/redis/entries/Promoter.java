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
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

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
    private static final int REST_PER_WORK = 50;

    // A small batch holds up the server for about a millisecond at a time. A large one costs less for each entry.
    private static final int SMALL_BATCH = 200;
    private static final int LARGE_BATCH = 1000;

    /** The logs in Redis and in the nodes reach back further than this. */
    private static final int MOST_TAGS_BEHIND = 30_000;

    /** Past half of this, promotion does not rest. Past all of it, a fill waits for the next batch. */
    private static final long MOST_HEAP_BYTES =
            Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 32);

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final LocalNode self;
    private final EntryInspector inspector;
    private final Promotion promotion;
    private final YoungEntries waiting = new YoungEntries();
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile CompletableFuture<Boolean> nextBatch = new CompletableFuture<>();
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
        waiting.add(entry);
        return waiting.heapBytes() > MOST_HEAP_BYTES
                ? nextBatch.copy().completeOnTimeout(false, 1, SECONDS)
                : completedFuture(true);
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
                        .map(entry ->
                                promotion.run(log, List.of(new Young(keyId, entry.header(), entry.validAsOf(), 0))))
                        .orElseGet(() -> completedFuture(true)));
    }

    /** Promotes what is due. One thread calls it. It blocks, and throws if Redis fails; the next turn goes on from there. */
    public void takeTurn(LogReader log) {
        try {
            while (!Thread.currentThread().isInterrupted()) {
                long began = System.nanoTime();
                List<Young> batch = dueAt(began);
                if (batch.isEmpty()) {
                    return;
                }
                try {
                    promotion.run(log, batch).join();
                } finally {
                    // After a bug the batch is given up, or it would hold up all later ones.
                    waiting.remove(log.link().broken().isDone() ? List.of() : batch);
                }
                long now = System.nanoTime();
                restsUntil = now + Math.min(REST_PER_WORK * (now - began), 2 * LEAST_AGE);
                releaseFills();
            }
        } finally {
            releaseFills();
        }
    }

    /** Lets those go on who wait for promotions, which cannot be made in an outage. */
    public void giveUpRequests() {
        Stream.generate(requests::poll)
                .takeWhile(Objects::nonNull)
                .forEach(request -> request.done().complete(false));
    }

    private List<Young> dueAt(long now) {
        for (Request request = requests.peek(); request != null; request = requests.peek()) {
            List<Young> asked = waiting.batch(request.madeAt(), LARGE_BATCH);
            if (!asked.isEmpty()) {
                return asked;
            }
            requests.remove().done().complete(true);
        }
        Young oldest = waiting.oldest();
        if (oldest == null) {
            return List.of();
        } else if (waiting.heapBytes() > MOST_HEAP_BYTES / 2
                || self.cursor.tagsApplied() - oldest.tagsApplied > MOST_TAGS_BEHIND) {
            return waiting.batch(now, LARGE_BATCH);
        }
        boolean due = now - restsUntil >= 0 || now - lastFillAt > LEAST_AGE || now - oldest.filledAt > MOST_AGE;
        return due ? waiting.batch(now - LEAST_AGE, SMALL_BATCH) : List.of();
    }

    private void releaseFills() {
        CompletableFuture<Boolean> held = nextBatch;
        nextBatch = new CompletableFuture<>();
        held.complete(true);
    }

    private record Request(long madeAt, CompletableFuture<Boolean> done) {}
}
