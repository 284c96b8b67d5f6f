package io.tagcache.jdbc.internal.schema;

import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * What is true of all the tables of one name, in whatever schema or case.
 *
 * @param key the columns of the primary key, by name; none unless rows can be told apart by them
 * @param cascades the foreign keys through which a write to it changes other rows
 */
public record Table(SortedMap<String, KeyType> key, List<Cascade> cascades) {

    /** Returns whether the conditions, by column, cover the whole key. Only a key of one column may have several values. */
    public boolean isKeyedBy(Map<String, ? extends List<?>> conditions) {
        return !key.isEmpty()
                && key.keySet().stream().allMatch(column -> {
                    List<?> values = conditions.get(column);
                    return values != null && (key.size() == 1 || values.size() == 1);
                });
    }

    /**
     * One column of a foreign key.
     *
     * @param child the table that has the foreign key
     * @param column the column of this table that it refers to
     * @param onUpdate whether an update of that column changes the child
     * @param onDelete whether a delete changes the child
     */
    public record Cascade(String child, String column, boolean onUpdate, boolean onDelete) {}
}
