package io.tagcache.jdbc.internal.journal.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of the journal.
 *
 * @param writer the transaction on PostgreSQL, the connection on MySQL, or 0
 * @param table null if anything may have changed
 * @param before the rows that were updated or deleted
 * @param after the rows that were inserted or updated, in no certain order
 */
public record JournalRow(long id, long writer, @Nullable TableName table, List<Image> before, List<Image> after) {

    /** Returns whether any of the table's rows may have changed. */
    public boolean isWholeTable() {
        return before.isEmpty() && after.isEmpty();
    }
}
