package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows that one commit is sure to have inserted. It is not thread-safe. */
public final class NewRows {

    private final Map<String, Set<String>> keys = new HashMap<>();

    /** The changes of one statement share their set of keys. */
    private final Set<Set<String>> added = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Notes one of the commit's changes. */
    public void add(RowChange change) {
        if (!change.inserted.isEmpty() && added.add(change.inserted)) {
            keys.computeIfAbsent(change.table(), table -> new HashSet<>()).addAll(change.inserted);
        }
    }

    boolean contains(String table, @Nullable Object key) {
        return key instanceof String token && keys.getOrDefault(table, Set.of()).contains(token);
    }

    /** Takes generated keys from the rows of a result. */
    record Finder(Column key, Set<String> into) {

        /** The drivers of MySQL give the key under one of these names, and guess those after the first. */
        private static final Set<String> FIRST_ONLY = Set.of("generated_key", "insert_id");

        void row(ResultSet result, int number) throws SQLException {
            ResultSetMetaData columns = result.getMetaData();
            for (int i = 1; i <= columns.getColumnCount() && into.size() < Write.MOST_ROWS; i++) {
                String label = columns.getColumnLabel(i).toLowerCase(Locale.ROOT);
                boolean isKey = label.equals(key.name())
                        || (number == 1 && columns.getColumnCount() == 1 && FIRST_ONLY.contains(label));
                String token = isKey ? key.type().tokenOf(key.type().read(result, i)) : null;
                if (token != null) {
                    into.add(token);
                }
            }
        }
    }
}
