package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.journal.store.Image;
import io.tagcache.jdbc.internal.journal.store.JournalRow;
import io.tagcache.jdbc.internal.rules.RowChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the images of one statement into the changes that the application's own writes give. */
final class RowChanges {

    private RowChanges() {}

    /** Pairs the images by key. A row whose key has changed, or that has none, counts as a delete and an insert. */
    static List<RowChange> of(JournalRow row, Table table) {
        if (row.isWholeTable()) {
            return List.of(RowChange.ofTable(table.name()));
        } else if (row.before().size() == 1 && row.after().size() == 1) {
            return List.of(update(table, row.before().get(0), row.after().get(0)));
        }
        List<RowChange> changes = new ArrayList<>();
        Map<List<@Nullable Object>, Image> unpaired = new LinkedHashMap<>();
        for (Image before : row.before()) {
            Image sameKey = unpaired.put(keyOf(before, table), before);
            if (sameKey != null) {
                changes.add(RowChange.of(table, valuesOf(sameKey, table), null, null));
            }
        }
        for (Image after : row.after()) {
            Image before = table.key().isEmpty() ? null : unpaired.remove(keyOf(after, table));
            changes.add(
                    before == null
                            ? RowChange.of(table, null, valuesOf(after, table), null)
                            : update(table, before, after));
        }
        unpaired.values().forEach(before -> changes.add(RowChange.of(table, valuesOf(before, table), null, null)));
        return changes;
    }

    private static RowChange update(Table table, Image before, Image after) {
        Set<String> same = after.sameAs(before);
        Set<String> changed = new HashSet<>();
        for (Column column : table.columns().values()) {
            if (!same.remove(column.spelled())) {
                changed.add(column.name());
            }
        }
        // The catalogue has only the columns that all tables of a name share, and may be a moment behind.
        boolean knowsAll = same.isEmpty()
                && !table.is(Table.Trait.UNEVEN_COLUMNS)
                && after.values().size() <= table.columns().size();
        return RowChange.of(table, valuesOf(before, table), valuesOf(after, table), knowsAll ? changed : null);
    }

    private static List<@Nullable Object> keyOf(Image image, Table table) {
        List<@Nullable Object> key = new ArrayList<>();
        table.key().forEach(column -> key.add(image.values().get(column.spelled())));
        return key;
    }

    private static Map<String, @Nullable Object> valuesOf(Image image, Table table) {
        Map<String, @Nullable Object> values = new HashMap<>();
        for (Column column : table.columns().values()) {
            if (image.values().containsKey(column.spelled())) {
                values.put(column.name(), image.values().get(column.spelled()));
            }
        }
        return values;
    }
}
