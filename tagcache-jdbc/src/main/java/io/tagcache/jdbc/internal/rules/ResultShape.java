package io.tagcache.jdbc.internal.rules;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Map;

/**
 * What a query's result is expected to look like.
 *
 * @param expanded the names of the columns that a {@code *} is taken to stand for, by position
 * @param width the number of its columns, or zero if that is not known
 * @param needsEnd whether some anchor holds only if the result was read to its end
 */
record ResultShape(Map<Integer, String> expanded, int width, boolean needsEnd) {

    static final ResultShape UNUSED = new ResultShape(Map.of(), 0, false);

    /** Returns false if a {@code *} stands for other columns than the catalogue has, as after a change to a table. */
    boolean fits(ResultSet result) throws SQLException {
        if (expanded.isEmpty()) {
            return true;
        }
        ResultSetMetaData columns = result.getMetaData();
        for (Map.Entry<Integer, String> expected : expanded.entrySet()) {
            if (!expected.getValue().equalsIgnoreCase(columns.getColumnLabel(expected.getKey()))) {
                return false;
            }
        }
        return width == 0 || width == columns.getColumnCount();
    }
}
