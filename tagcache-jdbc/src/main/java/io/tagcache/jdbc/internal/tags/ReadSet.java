package io.tagcache.jdbc.internal.tags;

import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.internal.store.Stamp;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a load, a transaction or a persistence context has read. Its size does not grow with the number of rows. */
final class ReadSet implements TagSource.Reads {

    /** Lookups whose results may still be being read are kept up to this number, and then count as having missed. */
    private static final int MOST_OPEN_LOOKUPS = 16;

    final long begunAt = System.nanoTime();

    /** Past this many rows of one table, the table is tagged in their place. */
    private final int mostRows;

    private final Map<String, TableRead> tables = new LinkedHashMap<>(4);
    private final List<Lookup> open = new ArrayList<>(2);
    private boolean anything;
    private boolean cacheable = true;
    private @Nullable Stamp age;

    ReadSet(int mostRows) {
        this.mostRows = mostRows;
    }

    synchronized void add(Plan query, List<Lookup> lookups) {
        anything |= query.readsAnything;
        query.scanned.forEach(this::add);
        if (!lookups.isEmpty()) {
            open.removeIf(Lookup::foundAll);
            if (open.size() >= MOST_OPEN_LOOKUPS) {
                open.forEach(lookup -> readOf(lookup.table).missedRows = true);
                open.clear();
            }
        }
        for (Lookup lookup : lookups) {
            readOf(lookup.table).addRows(lookup.rows);
            open.add(lookup);
        }
    }

    synchronized void add(SqlTags.OfTable table) {
        readOf(table).addRows(null);
    }

    /** Adds what another set has. Only a set that no other thread knows yet may be the receiver. */
    void addAll(ReadSet other) {
        synchronized (other) {
            anything |= other.anything;
            open.addAll(other.open);
            for (TableRead read : other.tables.values()) {
                TableRead own = readOf(read.table);
                own.addRows(read.rows);
                own.missedRows |= read.missedRows;
            }
        }
    }

    private TableRead readOf(SqlTags.OfTable table) {
        TableRead read = tables.get(table.name());
        if (read == null) {
            read = new TableRead(table);
            tables.put(table.name(), read);
        }
        return read;
    }

    @Override
    public synchronized void addUnseen() {
        anything = true;
    }

    /** Notes that the reader has written, or has seen a write that may yet be undone. */
    synchronized void spoil() {
        cacheable = false;
    }

    /** Notes that the reader may have been given data as old as the stamp. */
    synchronized void asOf(Stamp snapshot) {
        age = age == null ? snapshot : age.min(snapshot);
    }

    @Override
    public synchronized boolean isCacheable() {
        return cacheable;
    }

    @Override
    public synchronized @Nullable Stamp age() {
        return age;
    }

    @Override
    public synchronized Collection<String> tags() {
        if (anything) {
            // The tables' own tags still reach the entry when a user evicts them, since that evicts this one too.
            return List.of(SqlTags.ALL, SqlTags.ANY_WRITE);
        } else if (tables.isEmpty()) {
            return List.of();
        }
        List<String> tags = new ArrayList<>(List.of(SqlTags.ALL));
        for (TableRead read : tables.values()) {
            if (read.rows == null) {
                tags.add(read.table.anyChange());
                continue;
            }
            tags.addAll(read.rows);
            tags.add(read.table.allRows());
            if (read.missedRows || open.stream().anyMatch(each -> each.table.equals(read.table) && !each.foundAll())) {
                tags.add(read.table.newRows());
            }
        }
        return tags;
    }

    private final class TableRead {

        final SqlTags.OfTable table;
        boolean missedRows;

        /** The tags of the rows that were read by key; null if any may have been read. */
        @Nullable
        Set<String> rows = new HashSet<>(4);

        TableRead(SqlTags.OfTable table) {
            this.table = table;
        }

        void addRows(@Nullable Set<String> added) {
            if (rows != null && added != null) {
                rows.addAll(added);
            }
            if (added == null || (rows != null && rows.size() > mostRows)) {
                rows = null;
            }
        }
    }
}
