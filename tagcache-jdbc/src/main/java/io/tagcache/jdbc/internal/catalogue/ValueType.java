package io.tagcache.jdbc.internal.catalogue;

import io.tagcache.internal.codec.Digests;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a column's values are compared. Each value has a <em>token</em>, its text in a tag. Values that the database takes
 * for equal have equal tokens; unequal values may share one, which only costs a miss.
 */
public enum ValueType {
    INTEGER,
    UUID,
    /** How Hibernate stores a UUID on MySQL. */
    SIXTEEN_BYTES,
    BOOLEAN,
    /** Text that is equal only if its characters are, but for trailing spaces. */
    TEXT,
    /** Text under a collation that may ignore case, accents or punctuation. */
    FOLDED_TEXT,
    /** A date or a time. It has no tokens, since time zones decide what is equal. */
    TEMPORAL,
    /** A number with a fixed scale. It has no tokens. */
    DECIMAL,
    /** Text under a collation that is not known. It has no tokens. */
    OTHER_TEXT,
    OTHER;

    /** The token of folded text with other characters than ASCII, which may be equal to any text. */
    public static final String DOUBTFUL = "?";

    /** MySQL may compare a longer string with a number as two doubles, which makes neighbouring keys equal. */
    private static final Pattern DIGITS = Pattern.compile("-?[0-9]{1,15}");

    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final int MOST_DIGITS = 40;
    private static final int DIGEST_BYTES = 8;

    public boolean hasTokens() {
        return compareTo(FOLDED_TEXT) <= 0;
    }

    public boolean isText() {
        return this == TEXT || this == FOLDED_TEXT || this == OTHER_TEXT;
    }

    /** Returns the token of the values that are equal to this one, or null if that is not certain. */
    public @Nullable String tokenOf(@Nullable Object value) {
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
            case BOOLEAN -> truth(value);
            case TEXT -> value instanceof String text ? digest(text.stripTrailing()) : null;
            case FOLDED_TEXT -> value instanceof String text ? folded(text) : null;
            default -> null;
        };
    }

    /** Reads a value in the form that {@link #tokenOf} takes. It is null for SQL's null. */
    public @Nullable Object read(ResultSet row, int position) throws SQLException {
        Object value = switch (this) {
            // The drivers of MySQL give a tinyint(1) as a Boolean, whatever number it holds.
            case INTEGER -> row.getLong(position);
            case BOOLEAN -> row.getBoolean(position);
            case SIXTEEN_BYTES -> row.getBytes(position);
            case DECIMAL -> row.getBigDecimal(position);
            default -> row.getString(position);
        };
        return row.wasNull() ? null : value;
    }

    private static @Nullable String integer(@Nullable Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return value.toString();
        } else if (value instanceof Boolean truth) {
            return truth ? "1" : "0";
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

    private static @Nullable String truth(@Nullable Object value) {
        String number = value instanceof String ? null : integer(value);
        return number == null ? null : number.equals("1") ? "true" : number.equals("0") ? "false" : null;
    }

    private static String folded(String text) {
        StringBuilder kept = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c > 127) {
                return DOUBTFUL;
            } else if (Character.isLetterOrDigit(c)) {
                kept.append(Character.toLowerCase(c));
            }
        }
        return digest(kept.toString());
    }

    private static String digest(String text) {
        byte[] digest = Digests.sha256(text);
        return "~" + HexFormat.of().formatHex(digest, 0, DIGEST_BYTES);
    }
}
