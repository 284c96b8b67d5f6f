package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.Nodes;
import io.tagcache.jdbc.internal.parse.Value;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The values that a prepared statement has been given. It is not thread-safe. */
public final class Parameters {

    private static final int LONGEST_BYTES = 256;
    private static final int MOST_PARAMETERS = 1 << 20;

    private static final Set<String> PLAIN_SETTERS = Nodes.words(
            "setString setNString setLong setInt setShort setByte setBoolean setBigDecimal setBytes setTimestamp setDate setArray");

    /** The target types for which {@code setObject} passes a value on as it is. */
    private static final Map<Class<?>, Set<Integer>> LOSSLESS = Map.of(
            String.class, Set.of(Types.VARCHAR, Types.CHAR, Types.LONGVARCHAR, Types.NVARCHAR, Types.OTHER),
            Long.class, Set.of(Types.BIGINT),
            Integer.class, Set.of(Types.INTEGER, Types.BIGINT),
            Boolean.class, Set.of(Types.BOOLEAN, Types.BIT),
            UUID.class, Set.of(Types.OTHER),
            LocalDate.class, Set.of(Types.DATE),
            LocalDateTime.class, Set.of(Types.TIMESTAMP),
            OffsetDateTime.class, Set.of(Types.TIMESTAMP_WITH_TIMEZONE));

    /** By their JDBC index. */
    private @Nullable Argument[] arguments = {};

    /** Keeps what a setter of {@link PreparedStatement} was given. Other calls are ignored. */
    public void set(Method setter, @Nullable Object[] given) {
        if (given.length < 2 || !(given[0] instanceof Integer index) || index < 1 || index > MOST_PARAMETERS) {
            return;
        }
        if (index >= arguments.length) {
            arguments = Arrays.copyOf(arguments, 2 * index + 2);
        }
        Object value = given[1];
        Object kept = value == null ? Value.Special.NULL : snapshot(value);
        if (kept == null) {
            arguments[index] = null;
        } else if (value instanceof byte[] || value instanceof java.util.Date) {
            @Nullable Object[] own = given.clone();
            own[1] = kept;
            arguments[index] = new Argument(setter, own, kept);
        } else {
            arguments[index] = new Argument(setter, given, kept);
        }
    }

    /** Returns the value in a form that cannot change, or null if there is none, as for a stream. */
    @SuppressWarnings("JavaUtilDate")
    private static @Nullable Object snapshot(Object value) {
        if (value instanceof String
                || value instanceof Long
                || value instanceof Integer
                || value instanceof Boolean
                || value instanceof UUID
                || value instanceof BigDecimal
                || value instanceof BigInteger
                || value instanceof Short
                || value instanceof Byte
                || value instanceof Double
                || value instanceof Float
                || value instanceof java.time.temporal.Temporal) {
            return value;
        } else if (value instanceof java.util.Date date) {
            return date.clone();
        } else if (value instanceof byte[] bytes) {
            return bytes.length <= LONGEST_BYTES ? bytes.clone() : null;
        } else if (value instanceof java.sql.Array array) {
            try {
                return snapshot(array.getArray());
            } catch (SQLException | RuntimeException unreadable) {
                return null;
            }
        } else if (value.getClass().isArray()) {
            List<Object> elements = new ArrayList<>();
            for (int i = 0; i < java.lang.reflect.Array.getLength(value); i++) {
                Object element = java.lang.reflect.Array.get(value, i);
                elements.add(Objects.requireNonNullElse(
                        element == null ? null : snapshot(element), Value.Special.UNCERTAIN));
            }
            return elements;
        }
        return null;
    }

    public void clear() {
        Arrays.fill(arguments, null);
    }

    /** Returns the present values, which later calls of {@link #set} leave alone. */
    public Parameters copy() {
        Parameters copy = new Parameters();
        copy.arguments = arguments.clone();
        return copy;
    }

    private @Nullable Argument at(int index) {
        return index < arguments.length ? arguments[index] : null;
    }

    /** Returns the value that the database gets: an object, a list for an array, or a {@link Value.Special}. */
    Object get(int index) {
        Argument argument = at(index);
        if (argument == null) {
            return Value.Special.UNCERTAIN;
        }
        String setter = argument.setter.getName();
        if (setter.equals("setNull") || argument.value == Value.Special.NULL) {
            return Value.Special.NULL;
        }
        boolean certain = PLAIN_SETTERS.contains(setter) || (setter.equals("setObject") && isLossless(argument));
        return certain ? argument.value : Value.Special.UNCERTAIN;
    }

    private static boolean isLossless(Argument argument) {
        if (argument.given.length != 3) {
            return argument.given.length == 2;
        }
        Object target = argument.given[2] instanceof JDBCType type ? type.getVendorTypeNumber() : argument.given[2];
        return target != null
                && LOSSLESS.getOrDefault(argument.value.getClass(), Set.of()).contains(target);
    }

    /** Returns the calendar that a date or time was given with. */
    @Nullable
    Calendar calendar(int index) {
        Argument argument = at(index);
        return argument != null && argument.given.length == 3 && argument.given[2] instanceof Calendar calendar
                ? calendar
                : null;
    }

    /** Returns whether a value can be given to a second statement, which a stream cannot. */
    boolean canBind(int index) {
        return at(index) != null;
    }

    /** Gives a value to another statement, by the same setter. */
    void bind(int index, PreparedStatement statement, int position) throws SQLException {
        Argument argument = Objects.requireNonNull(at(index));
        @Nullable Object[] given = argument.given.clone();
        given[0] = position;
        try {
            argument.setter.invoke(statement, given);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw new SQLException("A parameter could not be bound again", e);
        }
    }

    private static final class Argument {

        final Method setter;
        final @Nullable Object[] given;
        final Object value;

        Argument(Method setter, @Nullable Object[] given, Object value) {
            this.setter = setter;
            this.given = given;
            this.value = value;
        }
    }
}
