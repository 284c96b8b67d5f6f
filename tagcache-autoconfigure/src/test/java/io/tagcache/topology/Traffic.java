package io.tagcache.topology;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.EntryOptions;
import io.tagcache.outage.KeptEvictions;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** A writer on one node and a reader on each, which checks every value against the evictions that had returned. */
final class Traffic implements AutoCloseable {

    static final int ROWS = 8;
    private static final int MOST_CALLS = 1_000_000;

    private final AtomicIntegerArray database = new AtomicIntegerArray(ROWS);

    /** An eviction that was kept for replay binds its own node only. */
    private final AtomicIntegerArray returned = new AtomicIntegerArray(ROWS);

    private final AtomicIntegerArray delivered = new AtomicIntegerArray(ROWS);
    private final AtomicInteger deliveries = new AtomicInteger();
    private final KeptEvictions kept = new KeptEvictions();
    private final List<Background<?>> threads = new ArrayList<>();
    private volatile boolean running = true;

    Traffic(Node writer, Node other) {
        repeat(row -> write(writer, row));
        repeat(row -> read(writer, row, returned));
        repeat(row -> read(other, row, delivered));
    }

    /** Waits until this many more evictions have reached Redis. */
    void awaitDeliveries(int more) {
        int wanted = deliveries.get() + more;
        await().until(() -> deliveries.get() >= wanted || threads.stream().anyMatch(Background::isDone));
    }

    int undelivered() {
        return kept.count("");
    }

    /** Stops, and throws if a read was stale or a call threw. */
    @Override
    public void close() {
        running = false;
        try (kept) {
            threads.forEach(Background::join);
        }
    }

    private void repeat(IntConsumer call) {
        Random random = new Random(threads.size());
        threads.add(Background.run(() -> {
            for (int i = 0; running && i < MOST_CALLS; i++) {
                call.accept(random.nextInt(ROWS));
                LockSupport.parkNanos(500_000);
            }
        }));
    }

    private void write(Node node, int row) {
        int value = database.incrementAndGet(row);
        Runnable eviction = row % 2 == 0
                ? () -> node.manager().evictTags("row" + row)
                : () -> node.cache("traffic").evict("row" + row);
        if (kept.delivers("row" + row, eviction)) {
            delivered.set(row, value);
            deliveries.incrementAndGet();
        }
        returned.set(row, value);
    }

    private void read(Node node, int row, AtomicIntegerArray floors) {
        int floor = floors.get(row);
        Integer value = node.cache("traffic").get("row" + row, EntryOptions.tags("row" + row), () -> database.get(row));
        assertThat(value).as("row %d", row).isGreaterThanOrEqualTo(floor);
    }
}
