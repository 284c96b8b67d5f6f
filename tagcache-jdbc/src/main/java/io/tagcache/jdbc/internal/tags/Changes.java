package io.tagcache.jdbc.internal.tags;

import io.tagcache.jdbc.internal.schema.Schema;
import io.tagcache.jdbc.internal.sql.ParsedSql.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What some writes have changed. Its size does not grow with the number of rows. */
final class Changes {

    /** Past this many rows of one table, the table is evicted in their place. */
    static final int MOST_ROWS = 2000;

    private final Map<String, TableChange> tables = new LinkedHashMap<>(4);
    /** The metadata that the changes were worked out from. */
    private final List<Schema> schemas = new ArrayList<>(1);

    private boolean everything;
    private boolean schemaChange;

    /** Adds one run of a statement, and returns the tags that cover it. */
    List<String> add(Plan plan, @Nullable Object[] parameters) {
        restOn(plan.schema);
        schemaChange |= plan.sql.kind() == Kind.SCHEMA_CHANGE;
        everything |= plan.writesAnything;
        if (everything) {
            return List.of(SqlTags.ALL);
        }
        List<String> tags = new ArrayList<>(4);
        tags.add(SqlTags.ANY_WRITE);
        for (SqlTags.OfTable table : plan.rewritten) {
            changeOf(table, tags).addRows(null, tags);
        }
        if (plan.insertsInto != null) {
            changeOf(plan.insertsInto, tags).inserted = true;
            tags.add(plan.insertsInto.newRows());
        }
        if (plan.writtenByKey != null) {
            changeOf(plan.writtenByKey.table, tags).addRows(plan.writtenByKey.tags(parameters), tags);
        }
        return tags;
    }

    /** Adds the changes of a batch, and returns the tags that cover them. */
    List<String> add(Changes batch) {
        batch.schemas.forEach(this::restOn);
        schemaChange |= batch.schemaChange;
        everything |= batch.everything;
        if (everything) {
            return List.of(SqlTags.ALL);
        }
        List<String> tags = new ArrayList<>(List.of(SqlTags.ANY_WRITE));
        for (TableChange added : batch.tables.values()) {
            TableChange own = changeOf(added.table, tags);
            own.addRows(added.rows, tags);
            if (added.inserted) {
                own.inserted = true;
                tags.add(added.table.newRows());
            }
        }
        return tags;
    }

    /** Notes a write about which nothing is known. */
    void addEverything() {
        everything = true;
    }

    private void restOn(Schema schema) {
        if (!schemas.contains(schema)) {
            schemas.add(schema);
        }
    }

    private TableChange changeOf(SqlTags.OfTable table, List<String> tags) {
        tags.add(table.anyChange());
        TableChange change = tables.get(table.name());
        if (change == null) {
            change = new TableChange(table);
            tables.put(table.name(), change);
        }
        return change;
    }

    boolean isEmpty() {
        return !everything && tables.isEmpty();
    }

    boolean changesSchema() {
        return schemaChange;
    }

    /** Returns whether the changes may have reached further than was thought, through a new trigger or foreign key. */
    boolean restOnOutdatedSchema() {
        return !everything && schemas.stream().anyMatch(Schema::isOutdated);
    }

    /** Returns whether a query may see these changes. */
    boolean affect(Plan query) {
        return !isEmpty()
                && (everything
                        || query.readsAnything
                        || query.scanned.stream().anyMatch(table -> tables.containsKey(table.name()))
                        || query.readByKey.stream().anyMatch(rows -> tables.containsKey(rows.table.name())));
    }

    /** Returns the tags to evict. */
    List<String> tags() {
        return tags(true);
    }

    /** Returns tags that cover the changes without naming rows, so that many transactions can share one intent. */
    List<String> tableTags() {
        return tags(false);
    }

    private List<String> tags(boolean byRow) {
        if (everything) {
            return schemaChange ? List.of(SqlTags.SCHEMA, SqlTags.ALL) : List.of(SqlTags.ALL);
        }
        List<String> tags = new ArrayList<>();
        tags.add(SqlTags.ANY_WRITE);
        for (TableChange change : tables.values()) {
            tags.add(change.table.anyChange());
            if (change.inserted) {
                tags.add(change.table.newRows());
            }
            if (change.rows == null || (!byRow && !change.rows.isEmpty())) {
                tags.add(change.table.allRows());
            } else {
                tags.addAll(change.rows);
            }
        }
        return tags;
    }

    /** Returns a number that changes whenever {@link #tableTags} does. */
    int extent() {
        if (everything) {
            return schemaChange ? -2 : -1;
        }
        int extent = 0;
        for (TableChange change : tables.values()) {
            extent += (change.inserted ? 1 : 0) + (change.rows == null || !change.rows.isEmpty() ? 1 : 0);
        }
        return extent;
    }

    void addTablesTo(ReadSet reads) {
        if (everything) {
            reads.addUnseen();
        }
        tables.values().forEach(change -> reads.add(change.table));
    }

    void countIn(SqlReport report) {
        if (everything) {
            report.evictedEverything();
        } else {
            tables.forEach((name, change) -> report.evicted(name, change.rows == null));
        }
    }

    private static final class TableChange {

        final SqlTags.OfTable table;
        boolean inserted;

        /** The tags of the rows that were updated or deleted; null for all rows. */
        @Nullable
        Set<String> rows = new HashSet<>(4);

        TableChange(SqlTags.OfTable table) {
            this.table = table;
        }

        void addRows(@Nullable Collection<String> added, List<String> covering) {
            if (rows != null && added != null && rows.size() + added.size() <= MOST_ROWS) {
                rows.addAll(added);
                covering.addAll(added);
            } else {
                rows = null;
                covering.add(table.allRows());
            }
        }
    }
}
