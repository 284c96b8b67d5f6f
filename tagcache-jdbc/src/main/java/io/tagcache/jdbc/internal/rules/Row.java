package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.catalogue.ValueType;
import io.tagcache.jdbc.internal.parse.Value;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one row, or of several that are alike in that. A column that it lacks is unknown.
 *
 * @param key the tokens of its primary key, or null if they are not known
 * @param values by column, a token, {@link Value.Special#NULL}, or a {@link Text}
 */
record Row(@Nullable List<String> key, Map<String, Object> values) {

    static final Row UNKNOWN = new Row(null, Map.of());

    /** Longer text counts as unknown, so that a transaction's changes do not hold on to it. */
    private static final int LONGEST_TEXT = 512;

    private static final Pattern INTEGER = Pattern.compile("-?\\d{1,40}(\\.0*)?");
    private static final Map<String, Boolean> BOOLEANS =
            Map.of("t", true, "true", true, "1", true, "f", false, "false", false, "0", false);

    static Row of(Table table, Map<String, Object> values) {
        List<String> key = new ArrayList<>(table.key().size());
        for (Column column : table.key()) {
            if (!(tokenOf(values.get(column.name())) instanceof String token)) {
                return new Row(null, values);
            }
            key.add(token);
        }
        return new Row(key.isEmpty() ? null : key, values);
    }

    /** Returns the form in which a row keeps a value, or null if that has no certain token. */
    static @Nullable Object keep(Column column, Object value) {
        if (value == Value.Special.NULL) {
            return value;
        } else if (!column.type().isText()) {
            return column.type().tokenOf(value);
        }
        return value instanceof String text && text.length() <= LONGEST_TEXT ? new Text(column.type(), text) : null;
    }

    /** Like {@link #keep}, for a value that the database gave, perhaps as text. */
    static @Nullable Object keepStored(Column column, @Nullable Object value) {
        if (value instanceof String text && column.type() == ValueType.INTEGER) {
            return INTEGER.matcher(text).matches() ? keep(column, new BigDecimal(text)) : null;
        } else if (value instanceof String text && column.type() == ValueType.BOOLEAN) {
            Boolean known = BOOLEANS.get(text.toLowerCase(Locale.ROOT));
            return known == null ? null : keep(column, known);
        }
        return keep(column, value == null ? Value.Special.NULL : value);
    }

    /** Returns a column's token, {@link Value.Special#NULL}, or null if it is not known. */
    @Nullable
    Object token(String column) {
        return tokenOf(values.get(column));
    }

    private static @Nullable Object tokenOf(@Nullable Object kept) {
        Object token = kept instanceof Text text ? text.type.tokenOf(text.text) : kept;
        return ValueType.DOUBTFUL.equals(token) ? null : token;
    }

    /** Text, whose digest is computed only if its column turns out to be watched. */
    record Text(ValueType type, String text) {

        @Override
        public String toString() {
            return "text";
        }
    }
}
