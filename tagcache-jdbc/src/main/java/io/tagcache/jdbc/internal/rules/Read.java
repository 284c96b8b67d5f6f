package io.tagcache.jdbc.internal.rules;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One run of a query, which learns from the rows of its result; or the keys of an insert. It is not thread-safe. */
public final class Read {

    final boolean readsAnything;
    final Set<String> scanned;
    final List<RowsRead> rows = new ArrayList<>(2);

    private final ResultShape shape;
    private NewRows.@Nullable Finder keys;
    private Progress progress = Progress.OPEN;
    private int count;
    private int maxRows;

    /** How much is known of what the application has seen. */
    enum Progress {
        /** It may yet see more rows. */
        OPEN,
        /** It may have seen rows that were not shown here. */
        LOST,
        /** It has seen the rows that were shown here, and the query may have more. */
        STOPPED,
        /** All the rows of the query were shown here. */
        ENDED
    }

    Read(Plan plan, List<TableRead> reads, ResultShape shape, Execution execution) {
        this.readsAnything = plan.readsAnything();
        this.scanned = plan.tablesScanned();
        this.shape = shape;
        reads.forEach(read -> rows.add(new RowsRead(read, execution)));
    }

    Read(NewRows.Finder keys) {
        this.readsAnything = false;
        this.scanned = Set.of();
        this.shape = ResultShape.UNUSED;
        this.keys = keys;
    }

    /** Returns whether further rows of the result can make the tags more precise. */
    public boolean wantsRows() {
        if (progress == Progress.OPEN) {
            for (RowsRead each : rows) {
                if (each.wantsRows()) {
                    return true;
                }
            }
        }
        return keys != null;
    }

    /** Looks at the row that {@code next()} has just moved to, before the application does. It never throws. */
    public void row(ResultSet result) {
        if (progress != Progress.OPEN) {
            progress = Progress.LOST;
            return;
        }
        try {
            if (count++ == 0) {
                Statement statement = shape.needsEnd() ? result.getStatement() : null;
                maxRows = statement == null ? 0 : statement.getMaxRows();
                if (!shape.fits(result)) {
                    lose();
                    return;
                }
            }
            if (keys != null) {
                keys.row(result, count);
            }
            for (RowsRead each : rows) {
                if (each.wantsRows()) {
                    each.row(result);
                }
            }
        } catch (SQLException | RuntimeException unreadable) {
            lose();
        }
    }

    /** Notes that {@code next()} has returned false. */
    public void end() {
        if (progress == Progress.OPEN) {
            progress = maxRows > 0 && count >= maxRows ? Progress.STOPPED : Progress.ENDED;
        }
    }

    /** Notes that the application will see no more rows, and has moved through them only by {@code next()}. */
    public void stop() {
        if (progress == Progress.OPEN) {
            progress = Progress.STOPPED;
        }
    }

    /** Notes that the application may see rows that are not shown here. */
    public void lose() {
        progress = Progress.LOST;
    }

    Progress progress() {
        return progress;
    }
}
