package io.tagcache.jdbc.internal.journal.store;

import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A row as a trigger saw it.
 *
 * @param values each column's text, its bytes, or null. A column that is absent was not recorded.
 * @param unchanged the columns that were not recorded, but that an update is known to have left alone
 */
public record Image(Map<String, @Nullable Object> values, Set<String> unchanged) {

    /** Returns the columns that are surely the same in this image, which an update left, and in the one before. */
    public Set<String> sameAs(Image before) {
        Set<String> same = new HashSet<>(unchanged);
        values.forEach((column, value) -> {
            if (before.values.containsKey(column) && Objects.deepEquals(value, before.values.get(column))) {
                same.add(column);
            }
        });
        return same;
    }
}
