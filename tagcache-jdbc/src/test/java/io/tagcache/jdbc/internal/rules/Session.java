package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Catalogue;
import io.tagcache.jdbc.testing.generated.Sql;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Runs statements on one connection and shows them to the rules, as the module's proxies do. */
final class Session implements AutoCloseable {

    private static final Method SET_OBJECT = setter("setObject", Object.class);

    final String url;
    final Connection connection;
    Catalogue catalogue;
    Plans plans;

    /** A query's rows, and the tags that an entry with them would have. */
    record Result(List<String> rows, Set<String> tags, Plan plan) {

        /** Returns whether changes evict it, even if nobody else watches anything. */
        boolean isEvictedBy(Written written) {
            Watches watches = Watches.of(plan.watches());
            NewRows beside = new NewRows();
            written.changes.forEach(beside::add);
            return written.plan.writesAnything()
                    || written.changes.stream()
                            .anyMatch(change -> !Collections.disjoint(tags, Tags.tagsOf(change, watches, beside)));
        }
    }

    record Written(List<RowChange> changes, Plan plan, boolean failed) {

        /** Returns these changes with later ones, as if they had one commit. */
        Written and(Written later) {
            return new Written(
                    Stream.concat(changes.stream(), later.changes.stream()).toList(),
                    later.plan,
                    failed && later.failed);
        }
    }

    Session(String url) throws SQLException {
        this.url = url;
        connection = DriverManager.getConnection(url);
        readCatalogue();
    }

    static Method setter(String name, Class<?>... types) {
        try {
            return PreparedStatement.class.getMethod(
                    name, Stream.concat(Stream.of(int.class), Stream.of(types)).toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** Runs statements that the rules do not see, and reads the catalogue again. */
    void define(List<String> statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
        readCatalogue();
    }

    private void readCatalogue() throws SQLException {
        catalogue = Catalogue.read(connection);
        plans = new Plans(catalogue, table -> table.equals("ignored"));
    }

    static Parameters parameters(List<?> values) {
        Parameters parameters = new Parameters();
        for (int i = 0; i < values.size(); i++) {
            parameters.set(SET_OBJECT, new Object[] {i + 1, values.get(i)});
        }
        return parameters;
    }

    private static void bind(PreparedStatement statement, List<?> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            statement.setObject(i + 1, values.get(i));
        }
    }

    Result query(String sql, Object... values) throws SQLException {
        return query(new Sql(sql, List.of(Arrays.asList(values)), false, 0), false);
    }

    /** @param byMaxRows whether the driver ends a result that is not read in full, and not the application */
    Result query(Sql sql, boolean byMaxRows) throws SQLException {
        Plan plan = plans.of(sql.text());
        Read read = plan.read(parameters(sql.parameters()));
        List<String> rows = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(sql.text())) {
            bind(statement, sql.parameters());
            statement.setMaxRows(byMaxRows ? sql.rowsRead() : 0);
            ResultSet result = statement.executeQuery();
            int width = result.getMetaData().getColumnCount();
            while (byMaxRows || sql.rowsRead() == 0 || rows.size() < sql.rowsRead()) {
                if (!result.next()) {
                    read.end();
                    break;
                } else if (read.wantsRows()) {
                    read.row(result);
                }
                StringJoiner row = new StringJoiner("|");
                for (int i = 1; i <= width; i++) {
                    row.add(result.getString(i));
                }
                rows.add(row.toString());
            }
            read.stop();
        } catch (SQLException e) {
            throw new SQLException(sql + ": " + e.getMessage(), e.getSQLState(), e);
        }
        if (!sql.ordered()) {
            Collections.sort(rows);
        }
        return new Result(rows, Tags.tagsOf(read), plan);
    }

    /**
     * Runs a write and commits it.
     *
     * @param watches what is watched before it runs
     * @param lock whether it runs in a transaction
     */
    Written write(Sql sql, Watches watches, boolean lock) throws SQLException {
        Plan plan = plans.of(sql.text());
        Write write = plan.write();
        sql.runs().forEach(values -> write.add(parameters(values)));
        connection.setAutoCommit(!lock);
        long[] counts = null;
        Read keys = write.generatedKeys(false);
        try (PreparedStatement statement = connection.prepareStatement(
                sql.text(), keys == null ? Statement.NO_GENERATED_KEYS : Statement.RETURN_GENERATED_KEYS)) {
            write.readImages(connection, watches, lock, 0);
            counts = run(statement, sql.runs());
            if (keys != null && counts != null) {
                ResultSet generated = statement.getGeneratedKeys();
                while (generated.next()) {
                    keys.row(generated);
                }
            }
        } finally {
            connection.setAutoCommit(true);
        }
        return new Written(write.changes(counts), plan, counts == null);
    }

    private static long[] run(PreparedStatement statement, List<List<Object>> runs) {
        try {
            if (runs.size() == 1) {
                bind(statement, runs.get(0));
                return new long[] {statement.execute() ? -1 : statement.getUpdateCount()};
            }
            for (List<Object> values : runs) {
                bind(statement, values);
                statement.addBatch();
            }
            return statement.executeLargeBatch();
        } catch (SQLException broke) {
            return null;
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
