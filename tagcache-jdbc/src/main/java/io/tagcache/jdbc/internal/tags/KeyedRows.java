package io.tagcache.jdbc.internal.tags;

import io.tagcache.jdbc.internal.schema.KeyType;
import io.tagcache.jdbc.internal.schema.Table;
import io.tagcache.jdbc.internal.sql.ParsedSql.Operand;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of one table that a statement picks by primary key. */
final class KeyedRows {

    final SqlTags.OfTable table;
    private final List<KeyType> types = new ArrayList<>();
    /** For each column of the key, its values. If there are several columns, each has one. */
    private final List<List<Operand>> values = new ArrayList<>();

    KeyedRows(String name, Table described, Map<String, List<Operand>> conditions) {
        this.table = new SqlTags.OfTable(name);
        described.key().forEach((column, type) -> {
            types.add(type);
            values.add(conditions.getOrDefault(column, List.of()));
        });
    }

    /** Returns the rows' tags, or null if a value is not certain to mean one key. */
    @Nullable
    Set<String> tags(@Nullable Object[] parameters) {
        int rows = values.get(0).size();
        if (rows == 1) {
            String tag = tag(0, parameters);
            return tag == null ? null : Set.of(tag);
        }
        Set<String> tags = new LinkedHashSet<>();
        for (int row = 0; row < rows; row++) {
            String tag = tag(row, parameters);
            if (tag == null) {
                return null;
            }
            tags.add(tag);
        }
        return tags;
    }

    private @Nullable String tag(int row, @Nullable Object[] parameters) {
        String key = "";
        for (int column = 0; column < types.size(); column++) {
            Operand operand = values.get(column).get(row);
            int index = operand.parameter();
            String text = types.get(column)
                    .textOf(index == 0 ? operand.literal() : index < parameters.length ? parameters[index] : null);
            if (text == null) {
                return null;
            }
            key = column == 0 ? text : key + ',' + text;
        }
        return table.row(key);
    }
}
