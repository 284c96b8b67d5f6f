package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one use of a table affects a query's result, whatever the query's values.
 *
 * @param table the table
 * @param anchor the values that the statement gives for its rows
 * @param watch the watch for those rows, and for every column that the query uses
 * @param keyPositions where the result has the columns of its key; none if it lacks one
 * @param proof what the number of rows in the result says of the rows that were asked for by key
 * @param link how the result gives a better anchor, if it does
 * @param page how the rows in the result can be told from the others, if that is worth it
 */
record TableRead(
        Table table,
        Anchor anchor,
        Watch watch,
        List<Integer> keyPositions,
        Proof proof,
        @Nullable Link link,
        @Nullable Page page) {

    /** What the rows of a result prove about the rows that a query asked for by key. */
    enum Proof {
        /** An aggregate or an outer join gives a row even if it finds none. */
        NOTHING,
        /** A join may repeat rows, so a result shows only that one of them exists. */
        ONE_EXISTS,
        EACH_EXISTS,
        /** No insert can change the result, so it does not matter. */
        NOT_NEEDED
    }

    /**
     * An anchor whose values are those of a column of the result.
     *
     * @param watch the watch for the rows with those values
     * @param column the table's column
     * @param position the result's column
     * @param nullHidesValue whether a null there may stand for any value
     * @param rowsExist whether each value is sure to have its row
     * @param needsEnd whether it holds only if the result was read to its end
     * @param pin the anchor of the one row that the values come from; if there is one, a single value is enough
     */
    record Link(
            Watch watch,
            Column column,
            int position,
            boolean nullHidesValue,
            boolean rowsExist,
            boolean needsEnd,
            @Nullable Anchor pin) {}

    /**
     * The watches of a query in which some columns are only shown.
     *
     * @param deciding for the anchor's rows, and the columns that decide which are in the result
     * @param shown for the rows in the result
     * @param identity the unique columns that tell those rows apart
     * @param positions where the result has them
     */
    record Page(Watch deciding, Watch shown, List<Column> identity, List<Integer> positions) {}

    /** Returns this read for a query that some inserts cannot change. See {@link Watch#spared}. */
    TableRead sparing(List<String> inserts) {
        if (watch.key() != Watch.KeyKind.NONE) {
            return inserts.contains(Watch.EVERY_INSERT)
                    ? new TableRead(table, anchor, watch, List.of(), Proof.NOT_NEEDED, link, page)
                    : this;
        }
        Page sparingPage = page == null
                ? null
                : new Page(page.deciding.sparing(inserts), page.shown, page.identity, page.positions);
        return new TableRead(table, anchor, watch.sparing(inserts), keyPositions, proof, link, sparingPage);
    }

    List<Watch> watches() {
        return link != null
                ? List.of(watch, link.watch)
                : page != null ? List.of(watch, page.deciding, page.shown) : List.of(watch);
    }
}
