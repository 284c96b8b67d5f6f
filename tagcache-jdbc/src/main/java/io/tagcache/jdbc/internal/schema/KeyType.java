package io.tagcache.jdbc.internal.schema;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Types;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The types of key whose equal values surely have equal text. Text is none of them, since a collation decides that. */
public enum KeyType {
    INTEGER,
    UUID,
    /** How Hibernate stores a UUID on MySQL. */
    SIXTEEN_BYTES;

    /** MySQL may compare a longer string with a number as two doubles, which makes neighbouring keys equal. */
    private static final Pattern DIGITS = Pattern.compile("-?[0-9]{1,15}");

    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final int MOST_DIGITS = 40;

    static @Nullable KeyType of(int jdbcType, String typeName, int size) {
        if (typeName.equalsIgnoreCase("uuid")) {
            return UUID;
        }
        return switch (jdbcType) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.NUMERIC, Types.DECIMAL ->
                typeName.equalsIgnoreCase("year") ? null : INTEGER;
            case Types.BINARY -> size == 16 ? SIXTEEN_BYTES : null;
            default -> null;
        };
    }

    /** Returns the text of the key that a value is equal to, or null if that is not certain. */
    public @Nullable String textOf(@Nullable Object value) {
        return switch (this) {
            case INTEGER -> integer(value);
            case UUID ->
                value instanceof java.util.UUID
                                || (value instanceof String text
                                        && UUID_TEXT.matcher(text).matches())
                        ? value.toString().toLowerCase(Locale.ROOT)
                        : null;
            case SIXTEEN_BYTES ->
                value instanceof byte[] bytes && bytes.length == 16
                        ? HexFormat.of().formatHex(bytes)
                        : null;
        };
    }

    private static @Nullable String integer(@Nullable Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return value.toString();
        } else if (value instanceof BigInteger number) {
            return integer(new BigDecimal(number));
        } else if (value instanceof BigDecimal number && number.precision() - (long) number.scale() <= MOST_DIGITS) {
            BigDecimal shortest = number.stripTrailingZeros();
            return shortest.scale() <= 0 ? shortest.toPlainString() : null;
        }
        return value instanceof String text && DIGITS.matcher(text).matches()
                ? String.valueOf(Long.parseLong(text))
                : null;
    }
}
