package io.tagcache.jdbc.internal.journal;

import io.tagcache.internal.core.DerivedTags;
import io.tagcache.jdbc.internal.catalogue.Catalogue;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.database.Metadata;
import io.tagcache.jdbc.internal.journal.store.Inventory;
import io.tagcache.jdbc.internal.journal.store.JournalRow;
import io.tagcache.jdbc.internal.journal.store.JournalTable;
import io.tagcache.jdbc.internal.journal.store.TableName;
import io.tagcache.jdbc.internal.link.CacheLink;
import io.tagcache.jdbc.internal.report.Cause;
import io.tagcache.jdbc.internal.rules.RowChange;
import io.tagcache.jdbc.internal.rules.Tags;
import io.tagcache.jdbc.internal.writes.Changes;
import io.tagcache.jdbc.internal.writes.Invalidator;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Evicts what the rows of a journal have changed, by the rules that the application's own writes follow. */
final class JournalEvictor {

    private static final String STATEMENT = "a write that the journal recorded";
    private static final Cause BY_ROW = new Cause(STATEMENT, null);
    private static final Cause BY_TABLE = new Cause(STATEMENT, "only its table was recorded");

    private final Database database;
    private final CacheLink link;
    private final Invalidator invalidator;

    JournalEvictor(Database database, CacheLink link, Invalidator invalidator) {
        this.database = database;
        this.link = link;
        this.invalidator = invalidator;
    }

    /** Returns what all the nodes that share entries have in common, or 0 while this one has no Redis. */
    long cacheId() {
        DerivedTags cache = link.get();
        return cache == null ? 0 : cache.catchUp().join().epoch();
    }

    /** Evicts all derived tags and all metadata, and returns whether that has reached Redis. */
    boolean evictEverything() {
        link.schemaChanged();
        DerivedTags cache = link.get();
        return cache != null && cache.evict(List.of(Tags.SCHEMA, Tags.ALL), false);
    }

    Batch begin(Inventory inventory, Receipts.Batch own) {
        if (!database.isKnown()) {
            database.awaitMetadata();
        }
        return new Batch(database.metadata(), inventory, own);
    }

    /** The rows of one eviction. */
    final class Batch {

        private final Metadata metadata;
        private final Inventory inventory;
        private final Receipts.Batch own;
        private final Changes changes = new Changes();

        private Batch(Metadata metadata, Inventory inventory, Receipts.Batch own) {
            this.metadata = metadata;
            this.inventory = inventory;
            this.own = own;
            changes.restOn(metadata);
        }

        void add(JournalRow row) {
            Set<String> evicted = own.evictedAfter(row);
            if (evicted.contains(Tags.ALL)) {
                return;
            }
            Catalogue catalogue = metadata.catalogue();
            if (row.table() == null || catalogue == null) {
                addAnything(catalogue == null ? "the catalogue was being read" : "its table was not recorded");
                return;
            }
            for (RowChange change : changesOf(row, row.table(), catalogue)) {
                add(change, evicted);
                List<RowChange> cascades = inventory.recordsCascades()
                        ? List.of()
                        : metadata.plans().cascadesOf(change);
                if (cascades == null) {
                    addAnything("its cascades are not known");
                } else {
                    cascades.forEach(cascade -> add(cascade, evicted));
                }
            }
        }

        /** A partition's rows are also those of the tables above it. */
        private List<RowChange> changesOf(JournalRow row, TableName name, Catalogue catalogue) {
            String lowerCase = name.name().toLowerCase(Locale.ROOT);
            Table table = catalogue.table(lowerCase);
            List<RowChange> all =
                    new ArrayList<>(table == null ? List.of(RowChange.ofTable(lowerCase)) : RowChanges.of(row, table));
            JournalTable known = inventory.table(name);
            if (known != null) {
                known.parents().forEach(parent -> all.addAll(changesOf(row, parent, catalogue)));
            }
            return all;
        }

        private void add(RowChange change, Set<String> evicted) {
            boolean isEvicted = !evicted.isEmpty()
                    && (evicted.containsAll(Tags.evictingTable(change.table()))
                            || evicted.containsAll(Tags.tagsOf(change, invalidator.watches())));
            if (!isEvicted) {
                changes.add(change.isWholeTable() ? BY_TABLE : BY_ROW, List.of(change));
            }
        }

        private void addAnything(String reason) {
            changes.add(Changes.ofAnything(STATEMENT, reason));
        }

        /** Returns whether the eviction has reached Redis, along with the earlier ones that it relies on. */
        boolean evict() {
            return invalidator.evictRecorded(changes);
        }
    }
}
