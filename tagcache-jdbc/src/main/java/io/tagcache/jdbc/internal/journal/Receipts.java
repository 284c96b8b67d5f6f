package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.journal.store.JournalRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/**
 * What this node has evicted after its own commits, so that their rows in the journal do not evict it again. A receipt that
 * is lost costs that second eviction, and no more.
 */
final class Receipts {

    private static final int MOST_WAITING = 2000;
    private static final int MOST_TAGS = 1000;

    private final BlockingQueue<Receipt> waiting = new ArrayBlockingQueue<>(MOST_WAITING);

    /** Notes that the tags were evicted after the commit of a writer's rows, up to an id. */
    void add(long writer, long upTo, Collection<String> tags) {
        if (tags.size() <= MOST_TAGS) {
            waiting.offer(new Receipt(writer, upTo, Set.copyOf(tags)));
        }
    }

    /** Returns those that have come since the last call. */
    Batch take() {
        List<Receipt> taken = new ArrayList<>();
        waiting.drainTo(taken);
        Map<Long, List<Receipt>> byWriter = new HashMap<>();
        taken.forEach(receipt -> byWriter.computeIfAbsent(receipt.writer, writer -> new ArrayList<>())
                .add(receipt));
        return new Batch(byWriter);
    }

    record Receipt(long writer, long upTo, Set<String> tags) {}

    /** Receipts by writer, each writer's in the order of their commits. */
    record Batch(Map<Long, List<Receipt>> byWriter) {

        Set<Long> writers() {
            return byWriter.keySet();
        }

        /** Returns tags that have been evicted since a row was committed. */
        Set<String> evictedAfter(JournalRow row) {
            return byWriter.getOrDefault(row.writer(), List.of()).stream()
                    .filter(receipt -> receipt.upTo >= row.id())
                    .findFirst()
                    .map(Receipt::tags)
                    .orElse(Set.of());
        }
    }
}
