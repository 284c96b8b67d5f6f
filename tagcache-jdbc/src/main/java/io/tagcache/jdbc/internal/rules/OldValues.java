package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.ValueType;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Value;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/** Tells whether an update sets a column to the value that it has. In doubt, it does not. */
final class OldValues {

    private OldValues() {}

    /**
     * @param old the column's value, as its type reads it
     * @param kept what a {@link Row} keeps of that
     * @param node the value that the update sets
     */
    @SuppressWarnings({"JavaUtilDate", "BigDecimalEquals", "UndefinedEquals"})
    static boolean isSame(
            Column column,
            @Nullable Object old,
            @Nullable Object kept,
            Node node,
            Execution run,
            ResultSet row,
            int position)
            throws SQLException {
        Object value = Anchor.asSeenBy(column, node, run.valueAt(node, 0));
        if (old == null || value instanceof Value.Special) {
            return old == null && value == Value.Special.NULL && column.nullable();
        } else if (column.type().isText()) {
            return value instanceof String && value.equals(old);
        } else if (column.type() == ValueType.DECIMAL) {
            return value instanceof BigDecimal number && number.compareTo((BigDecimal) old) == 0;
        } else if (column.type() != ValueType.TEMPORAL) {
            return kept != null && kept.equals(column.type().tokenOf(value));
        }
        // A time is read back in the way that it is written, so that the driver applies the same time zone.
        Calendar calendar = run.text().valuesAt(node).get(0) instanceof Value.Parameter parameter
                ? run.parameters().calendar(parameter.index())
                : null;
        if (value instanceof Timestamp) {
            return value.equals(calendar == null ? row.getTimestamp(position) : row.getTimestamp(position, calendar));
        } else if (value instanceof OffsetDateTime time) {
            return time.toInstant().equals(row.getTimestamp(position).toInstant());
        } else if (value instanceof LocalDateTime) {
            return value.equals(row.getObject(position, LocalDateTime.class));
        }
        // A date is the same only if the column holds no time of day.
        Object date = value instanceof java.sql.Date day && calendar == null ? day.toLocalDate() : value;
        return date instanceof LocalDate && date.toString().equals(old);
    }
}
