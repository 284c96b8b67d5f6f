package io.tagcache.jdbc.internal.writes;

import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import io.tagcache.jdbc.internal.link.Markers;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.rules.Tags;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes that have not been evicted for good, with the intents that cover them. A global transaction may end on another
 * thread than it ran on, so the methods are synchronized; only that end ever waits for one.
 */
public final class PendingWrites {

    private static final String ANY_WRITE_ID = TagIds.ofTag(Tags.ANY_WRITE);

    private final Invalidator invalidator;
    private final Changes changes = new Changes();
    private final List<Intent> intents = new ArrayList<>(2);

    /** The tags that the intents have. */
    private final Set<String> intended = new HashSet<>(4);

    /** The ids of the tags that every entry has which the writes may outdate. */
    private final Set<String> outdated = new HashSet<>(4);

    private Invalidator.@Nullable Images images;
    private @Nullable Consumer<Collection<String>> receipt;

    public PendingWrites(Invalidator invalidator) {
        this.invalidator = invalidator;
    }

    /** Notes which tables are about to be written, and sends an intent for them without waiting. */
    public synchronized void expect(Changes coming) {
        changes.reach(coming);
        Set<String> tables = coming.tables();
        if (tables != null) {
            tables.forEach(table -> outdated.add(TagIds.ofTag(Tags.ALL + ':' + table)));
        }
        intend(coming);
    }

    public synchronized void add(Changes made) {
        changes.add(made);
    }

    /** Has whole tables evicted if another writer turns out to have changed rows whose old images were read unlocked. */
    public synchronized void trustUnlessEvicted(Set<String> rowTags, Stamp since) {
        images = rowTags.isEmpty() ? null : new Invalidator.Images(rowTags, since);
    }

    private void intend(Changes covered) {
        if (!covered.isEmpty()) {
            invalidator.intend(covered, intended, intents);
        }
    }

    /** Returns once other nodes would evict the writes if this one died. */
    public void awaitIntents() {
        List<Intent> sent;
        synchronized (this) {
            intend(changes);
            sent = List.copyOf(intents);
        }
        sent.forEach(intent -> intent.recorded().join());
    }

    public synchronized boolean isEmpty() {
        return changes.isEmpty();
    }

    public synchronized boolean changesSchema() {
        return changes.changesSchema();
    }

    /** Returns whether a query may see the writes. */
    public synchronized boolean affect(Plan query) {
        Set<String> tables = changes.tables();
        return !changes.isEmpty()
                && (tables == null || query.readsAnything() || !Collections.disjoint(tables, query.tablesRead()));
    }

    public synchronized boolean mayOutdate(Header header) {
        if (changes.tables() == null) {
            return Markers.isDerived(header);
        }
        return !outdated.isEmpty()
                && header.tags().stream().anyMatch(id -> outdated.contains(id) || id.equals(ANY_WRITE_ID));
    }

    /** Evicts writes that may have been committed just now, and that may still be part of an open transaction. */
    public void evictAndKeep(boolean mayLandLater) {
        invalidator.evict(changes, List.of(), mayLandLater, images);
        synchronized (this) {
            changes.coarsen();
        }
    }

    /** Evicts the writes, and ends their intents. */
    public void evict(boolean mayLandLater) {
        invalidator.evict(changes, takeIntents(), mayLandLater, images);
    }

    /** Does the same, but leaves it to Spring's transaction if that is committing, so that it evicts only once. */
    public void evictAtCommit(boolean mayLandLater) {
        invalidator.evictAtCommit(changes, takeIntents(), mayLandLater, receipt);
    }

    /** Has the tags that {@link #evictAtCommit} evicts reported afterwards. The writes must have been committed. */
    public void reportEvictionTo(@Nullable Consumer<Collection<String>> listener) {
        receipt = listener;
    }

    /** Has Spring's transaction, if there is one, evict the written tables when it ends. */
    public void evictAfterSpringsTransaction() {
        invalidator.evictAfterSpringsTransaction(changes);
    }

    /** Ends the intents of writes that were undone, or have been evicted. */
    public void closeIntents() {
        takeIntents().forEach(Intent::close);
    }

    private synchronized List<Intent> takeIntents() {
        List<Intent> taken = List.copyOf(intents);
        intents.clear();
        intended.clear();
        return taken;
    }

    /** Returns writes to all the rows of the same tables, with no intent yet. */
    public synchronized PendingWrites copyOfTables() {
        PendingWrites copy = new PendingWrites(invalidator);
        copy.changes.reach(changes);
        copy.changes.coarsen();
        copy.outdated.addAll(outdated);
        return copy;
    }
}
