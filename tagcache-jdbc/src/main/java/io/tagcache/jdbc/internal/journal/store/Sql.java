package io.tagcache.jdbc.internal.journal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.DigestUtils;

/** Templates of SQL, and plain JDBC. */
final class Sql {

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)}");

    private Sql() {}

    static String resource(String name) {
        try {
            return new ClassPathResource(name, Sql.class).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns a template's statements, which lines of four dashes separate, with no semicolon at their ends. */
    static List<String> statements(String template, Map<String, String> values) {
        List<String> statements = new ArrayList<>();
        for (String part : template.split("(?m)^----$", -1)) {
            String statement = PLACEHOLDER
                    .matcher(part.strip())
                    .replaceAll(name -> Matcher.quoteReplacement(Objects.requireNonNull(values.get(name.group(1)))));
            statements.add(statement.substring(0, statement.length() - 1));
        }
        return statements;
    }

    static String listOf(Collection<Long> numbers) {
        return numbers.stream().map(String::valueOf).collect(Collectors.joining(",", "(", ")"));
    }

    static String digest(String text) {
        return DigestUtils.md5DigestAsHex(text.getBytes(UTF_8));
    }

    static void execute(Connection connection, List<String> statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    static <T> List<T> query(Connection connection, String sql, RowReader<T> reader, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            List<T> rows = new ArrayList<>();
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    rows.add(reader.read(result));
                }
            }
            return rows;
        }
    }

    /** Returns a query's rows as text, with an empty string for null. */
    static List<List<String>> rows(Connection connection, String sql, Object... parameters) throws SQLException {
        return query(connection, sql, Sql::texts, parameters);
    }

    private static List<String> texts(ResultSet row) throws SQLException {
        List<String> texts = new ArrayList<>();
        for (int i = 1, count = row.getMetaData().getColumnCount(); i <= count; i++) {
            texts.add(Objects.requireNonNullElse(row.getString(i), ""));
        }
        return texts;
    }

    /** Runs work in a transaction, on a connection that otherwise commits each statement. */
    static <T extends @Nullable Object> T inTransaction(Connection connection, Work<T> work) throws SQLException {
        connection.setAutoCommit(false);
        boolean committed = false;
        try {
            T result = work.run();
            connection.commit();
            committed = true;
            return result;
        } finally {
            if (!connection.isClosed()) {
                if (!committed) {
                    connection.rollback();
                }
                connection.setAutoCommit(true);
            }
        }
    }

    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    interface Work<T extends @Nullable Object> {
        T run() throws SQLException;
    }
}
