package io.tagcache.jdbc.internal.catalogue;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One column of a table.
 *
 * @param name its name in lower case
 * @param spelled its name as the database has it
 * @param type how its values are compared
 * @param nullable whether it can hold null
 * @param filling what the database puts in it by itself
 * @param defaultValue the SQL of its default, or null if that is null
 * @param least the least integer that it is sure to store as it is given
 * @param most the greatest such integer, or the length of the longest such text
 */
public record Column(
        String name,
        String spelled,
        ValueType type,
        boolean nullable,
        Filling filling,
        @Nullable String defaultValue,
        long least,
        long most) {

    /** What the database puts in a column by itself. */
    public enum Filling {
        /** Its default, if an insert gives no value. */
        DEFAULT,
        /** A new number, if an insert gives no value, and on MySQL if it gives zero. */
        COUNTER,
        /** The position of a label, on MySQL, if it is given digits. */
        ENUM,
        /** A value that may change at every write. */
        COMPUTED
    }

    /** Returns what is true of both this column and its namesake in another schema. */
    Column and(Column other) {
        return equals(other)
                ? this
                : new Column(
                        name,
                        spelled,
                        type == other.type && spelled.equals(other.spelled) ? type : ValueType.OTHER,
                        nullable || other.nullable,
                        filling == other.filling ? filling : Filling.COMPUTED,
                        Objects.equals(defaultValue, other.defaultValue) ? defaultValue : "(differs)",
                        Math.max(least, other.least),
                        Math.min(most, other.most));
    }
}
