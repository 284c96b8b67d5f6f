package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An insert, update or delete of a row, in which what is not known is explicit and makes the tags coarser. */
public final class RowChange {

    private final String table;
    final Watch.KeyKind key;

    /** Null for an insert, and with {@link #after} for a change to the whole table. */
    final @Nullable Row before;

    final @Nullable Row after;

    /** The columns that an update may have changed; null for all. */
    final @Nullable Set<String> changed;

    /** The keys of the rows that its statement is sure to have inserted. Generated keys are added when they are seen. */
    Set<String> inserted = Set.of();

    RowChange(
            String table, Watch.KeyKind key, @Nullable Row before, @Nullable Row after, @Nullable Set<String> changed) {
        this.table = table;
        this.key = key;
        this.before = before;
        this.after = after;
        this.changed = before == null || after == null ? null : changed;
    }

    /** Returns a change to any rows of a table, in any way. */
    public static RowChange ofTable(String name) {
        return new RowChange(name, Watch.KeyKind.NONE, null, null, null);
    }

    /**
     * Makes a change from rows as the database stored them. In each row, by column in lower case, a value is an object of
     * its column's type or the database's text for it, or null; a column that is absent is unknown.
     *
     * @param table the table; for a partition, give its root
     * @param before the row before, or null for an insert
     * @param after the row after, or null for a delete
     * @param changed the columns that an update changed, or null if that is not known
     */
    public static RowChange of(
            Table table,
            @Nullable Map<String, ? extends @Nullable Object> before,
            @Nullable Map<String, ? extends @Nullable Object> after,
            @Nullable Set<String> changed) {
        return new RowChange(table.name(), Watch.KeyKind.of(table), rowOf(table, before), rowOf(table, after), changed);
    }

    private static @Nullable Row rowOf(Table table, @Nullable Map<String, ? extends @Nullable Object> stored) {
        if (stored == null) {
            return null;
        }
        Map<String, Object> values = new HashMap<>();
        for (Column column : table.columns().values()) {
            Object kept = stored.containsKey(column.name()) ? Row.keepStored(column, stored.get(column.name())) : null;
            if (kept != null) {
                values.put(column.name(), kept);
            }
        }
        return Row.of(table, values);
    }

    /** Returns the table's name in lower case. */
    public String table() {
        return table;
    }

    public boolean isWholeTable() {
        return before == null && after == null;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowChange change
                && table.equals(change.table)
                && key == change.key
                && Objects.equals(before, change.before)
                && Objects.equals(after, change.after)
                && Objects.equals(changed, change.changed);
    }

    @Override
    public int hashCode() {
        return Objects.hash(table, before, after);
    }

    @Override
    public String toString() {
        return isWholeTable()
                ? table
                : table + ": " + before + " -> " + after + (changed == null ? "" : " in " + changed);
    }
}
