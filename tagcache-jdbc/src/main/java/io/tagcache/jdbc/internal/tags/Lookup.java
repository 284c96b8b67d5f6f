package io.tagcache.jdbc.internal.tags;

import io.tagcache.jdbc.internal.sql.ParsedSql.RowCount;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One read of rows by key. An insert cannot change it once its result has shown that all those rows exist, which spares
 * finding out what keys an insert generated.
 */
public final class Lookup {

    final SqlTags.OfTable table;
    /** Null if the keys are not certain. */
    final @Nullable Set<String> rows;

    private final int needed;
    private volatile int found;

    Lookup(SqlTags.OfTable table, @Nullable Set<String> rows, RowCount count) {
        this.table = table;
        this.rows = rows;
        int asked = rows == null ? Integer.MAX_VALUE : rows.size();
        boolean provable = count == RowCount.SHOWS_EACH || (count == RowCount.SHOWS_ONE && asked == 1);
        this.needed = provable ? asked : Integer.MAX_VALUE;
    }

    /** Is told how many different rows of the result the application has seen. */
    public void sawRows(int count) {
        if (found < needed) {
            found = count;
        }
    }

    boolean foundAll() {
        return found >= needed;
    }
}
