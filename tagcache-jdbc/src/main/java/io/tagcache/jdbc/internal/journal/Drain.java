package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.journal.store.Inventory;
import io.tagcache.jdbc.internal.journal.store.JournalStore;
import io.tagcache.jdbc.internal.journal.store.JournalStore.Head;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;

/**
 * Empties the journal, and works out up to what time every commit has been evicted.
 *
 * <ol>
 *   <li>A row is deleted only after its eviction has reached Redis. A writer that folds rows keeps the lowest id of each table.
 *   <li>A row that was committed before a look has an id no higher than the newest that the look saw.
 *   <li>So once no row up to that id is left, every commit before the look has been evicted, by whichever node.
 * </ol>
 */
final class Drain {

    /** Rows that are still there after this long are held by a node that hangs, or by a writer that folds them. */
    private static final long PATIENCE = Duration.ofMillis(500).toNanos();

    private final JournalEvictor evictor;
    private final Receipts receipts;

    /** The looks whose rows may not all be gone, oldest first. */
    private final Deque<Look> looks = new ArrayDeque<>();

    Drain(JournalEvictor evictor, Receipts receipts) {
        this.evictor = evictor;
        this.receipts = receipts;
    }

    /**
     * Takes the rows that are due, and returns a time before which every commit has been evicted, if it has found a new one.
     *
     * @param head what a look that began at {@code lookedAt} saw
     * @param hurry whether to take new rows too. Otherwise they get one turn in which their writer, if that is a node,
     *     can delete them with no second eviction.
     * @param mayDelete false on a replica, whose rows are taken on its primary
     */
    OptionalLong run(
            JournalStore store,
            Inventory inventory,
            Head head,
            long lookedAt,
            long reader,
            boolean hurry,
            boolean mayDelete)
            throws SQLException {
        long due = hurry ? head.newest() : looks.isEmpty() ? 0 : looks.getLast().newest;
        looks.add(new Look(lookedAt, head.newest()));
        Receipts.Batch own = receipts.take();
        Head left = head;
        if (mayDelete && (!head.isPast(due) || !own.writers().isEmpty())) {
            int taken;
            do {
                JournalEvictor.Batch batch = evictor.begin(inventory, own);
                taken = store.take(due, own.writers(), reader, inventory, batch::add, batch::evict);
            } while (taken == JournalStore.BATCH);
            left = store.head();
            if (taken < 0) {
                return forget();
            }
        }
        if (left == null || left.reader() != reader) {
            return forget();
        }
        OptionalLong cleared = OptionalLong.empty();
        while (!looks.isEmpty() && left.isPast(looks.getFirst().newest)) {
            cleared = OptionalLong.of(looks.removeFirst().at);
        }
        if (looks.size() > 2 && lookedAt - looks.getFirst().at > PATIENCE) {
            JournalEvictor.Batch batch = evictor.begin(inventory, own);
            store.tablesUpTo(head.newest()).forEach(batch::add);
            looks.clear();
            Head after = store.head();
            return after != null && after.reader() == reader && batch.evict() ? OptionalLong.of(lookedAt) : cleared;
        }
        return cleared;
    }

    /** Forgets the looks, after which the absence of their rows proves nothing. */
    OptionalLong forget() {
        looks.clear();
        return OptionalLong.empty();
    }

    private record Look(long at, long newest) {}
}
