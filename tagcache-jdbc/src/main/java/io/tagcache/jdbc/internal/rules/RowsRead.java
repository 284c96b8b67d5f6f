package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.ValueType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of one table that one run of a query depends on. Its size does not grow with the result. */
final class RowsRead {

    /** Past this many values from a result, the coarser anchor takes their place. */
    static final int MOST_FROM_RESULT = 250;

    private final TableRead read;

    /** The tokens of the anchor's values, or null if one is not certain. */
    private final @Nullable Set<List<String>> asked;

    private final int askedCount;

    /** The keys in the result, the rows of the page, and the values for the link. Each is null once it is of no use. */
    private @Nullable Set<List<String>> keys;

    private @Nullable Set<List<String>> shown;
    private @Nullable Set<List<String>> linked;
    private int count;

    /** Is told which rows a read depends on. */
    interface Listener {

        /**
         * Takes the rows of one watch.
         *
         * @param picked the tokens of the rows' key or anchor
         * @param mayGainRows whether one of the keys may have no row yet
         */
        void dependsOn(Watch watch, Set<List<String>> picked, boolean mayGainRows);
    }

    RowsRead(TableRead read, Execution execution) {
        this.read = read;
        List<List<String>> tokens = read.anchor().tokens(execution);
        this.asked = tokens == null ? null : new LinkedHashSet<>(tokens);
        // Unequal texts may share a token, and then each has its own row.
        this.askedCount = tokens == null || asked == null
                ? 0
                : read.watch().key() == Watch.KeyKind.TEXT ? tokens.size() : asked.size();
        TableRead.Link link = read.link();
        boolean linkHolds = link != null && (link.pin() == null || link.pin().tokens(execution) != null);
        this.linked = linkHolds ? new LinkedHashSet<>() : null;
        this.shown = read.page() != null && asked != null ? new LinkedHashSet<>() : null;
        boolean wantsKeys = (isByKey() && read.proof() != TableRead.Proof.EACH_EXISTS)
                || (link != null && !link.rowsExist() && link.watch().key() != Watch.KeyKind.NONE);
        this.keys = wantsKeys && !read.keyPositions().isEmpty() ? new LinkedHashSet<>() : null;
    }

    private boolean isByKey() {
        return asked != null && read.watch().key() != Watch.KeyKind.NONE;
    }

    boolean wantsRows() {
        return isByKey()
                ? !foundAll() && (keys != null || read.proof() != TableRead.Proof.NOTHING)
                : shown != null || linked != null;
    }

    void row(ResultSet result) throws SQLException {
        count++;
        if (keys != null && !collect(result, read.table().key(), read.keyPositions(), false, keys)) {
            keys = null;
        }
        TableRead.Page page = read.page();
        if (shown != null && page != null && !collect(result, page.identity(), page.positions(), false, shown)) {
            shown = null;
        }
        TableRead.Link link = read.link();
        if (linked != null
                && link != null
                && !collect(result, List.of(link.column()), List.of(link.position()), link.nullHidesValue(), linked)) {
            linked = null;
        }
    }

    /** Adds the tokens of some columns of a row, and returns whether the set is still of use. */
    private static boolean collect(
            ResultSet result,
            List<Column> columns,
            List<Integer> positions,
            boolean nullHidesValue,
            Set<List<String>> into)
            throws SQLException {
        List<String> tokens = new ArrayList<>(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            Object value = columns.get(i).type().read(result, positions.get(i));
            if (value == null) {
                return !nullHidesValue;
            }
            String token = columns.get(i).type().tokenOf(value);
            if (token == null || token.equals(ValueType.DOUBTFUL)) {
                return false;
            }
            tokens.add(token);
        }
        into.add(tokens);
        return into.size() <= MOST_FROM_RESULT;
    }

    private boolean foundAll() {
        return switch (read.proof()) {
                    case EACH_EXISTS -> count >= askedCount;
                    case ONE_EXISTS -> count > 0 && askedCount == 1;
                    case NOTHING -> false;
                    case NOT_NEEDED -> true;
                }
                || (keys != null && asked != null && keys.size() >= askedCount && keys.containsAll(asked));
    }

    /** Tells the most precise dependencies that what is known of the result allows. */
    void report(Read.Progress progress, Listener listener) {
        boolean allShown = progress == Read.Progress.ENDED || progress == Read.Progress.STOPPED;
        TableRead.Link link = read.link();
        TableRead.Page page = read.page();
        if (link != null
                && linked != null
                && (link.pin() != null
                        ? !linked.isEmpty()
                        : allShown && (!link.needsEnd() || progress == Read.Progress.ENDED))) {
            boolean found = link.rowsExist()
                    || (link.watch().key() == Watch.KeyKind.PLAIN && keys != null && keys.containsAll(linked));
            listener.dependsOn(link.watch(), linked, !found);
        } else if (asked == null) {
            listener.dependsOn(Watch.ofTable(read.table().name()), Set.of(), false);
        } else if (page != null && shown != null && allShown) {
            listener.dependsOn(page.deciding(), asked, false);
            listener.dependsOn(page.shown(), shown, false);
        } else {
            listener.dependsOn(read.watch(), asked, !foundAll());
        }
    }
}
