package io.tagcache.jdbc.testing.generated;

import java.util.List;

/**
 * A generated statement.
 *
 * @param text its text
 * @param runs the parameters of its one run, or of each row of a batch
 * @param ordered whether the order of a query's rows is certain; if not, sort them before comparing
 * @param rowsRead how many rows of an ordered query the application looks at, or zero for all
 */
public record Sql(String text, List<List<Object>> runs, boolean ordered, int rowsRead) {

    /** Returns the parameters of its first run. They may hold nulls. */
    public List<Object> parameters() {
        return runs.get(0);
    }
}
