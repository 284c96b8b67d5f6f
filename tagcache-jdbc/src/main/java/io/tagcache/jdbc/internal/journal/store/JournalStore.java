package io.tagcache.jdbc.internal.journal.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The journal's two tables, through one connection that commits each statement. */
public final class JournalStore {

    /** The most rows that one transaction takes, and one eviction covers. */
    public static final int BATCH = 500;

    private final Connection connection;
    private final Dialect dialect;
    private final String journal;
    private final String state;

    public JournalStore(Connection connection, Dialect dialect) {
        this.connection = connection;
        this.dialect = dialect;
        this.journal = dialect.schema() + ".tagcache_journal";
        this.state = dialect.schema() + ".tagcache_journal_state";
    }

    /**
     * Looks at both tables in one snapshot, which includes the rows that nodes have taken. Returns null if they are missing,
     * or if row security hides them.
     */
    public @Nullable Head head() throws SQLException {
        List<Head> heads;
        try {
            heads = Sql.query(
                    connection,
                    "select (select min(id) from " + journal + "), (select max(id) from " + journal
                            + "), reader, fingerprint from " + state,
                    row -> new Head(row.getLong(1), row.getLong(2), row.getLong(3), row.getString(4)));
        } catch (SQLException e) {
            if ("42P01".equals(e.getSQLState()) || "42S02".equals(e.getSQLState())) {
                return null;
            }
            throw e;
        }
        return heads.isEmpty() ? null : heads.get(0);
    }

    /**
     * Makes a cache the journal's reader. Another may have taken rows that this one needed, so the same transaction records
     * that anything may have changed.
     */
    public void claim(long reader) throws SQLException {
        Sql.inTransaction(connection, () -> {
            Sql.execute(connection, dialect.readerSettings());
            if (update("update " + state + " set reader = " + reader + " where reader <> " + reader) > 0) {
                update("insert into " + journal + " (table_name) values (null)");
            }
            return true;
        });
    }

    /** Notes the schema as of which all has been evicted, for the next node that starts. */
    public void remember(String fingerprint) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("update " + state + " set fingerprint = ?")) {
            statement.setString(1, fingerprint);
            statement.executeUpdate();
        }
    }

    /**
     * Locks a batch of rows that no other node holds, has them evicted, and only then deletes them.
     *
     * @param upTo the highest id to take, except from the writers
     * @param reader the cache on whose behalf they are taken. Nothing is deleted if the journal is another's.
     * @param rows is given each row
     * @param evict evicts what was given, and returns whether that has reached Redis
     * @return how many rows were deleted, or -1 if rows had to be left
     */
    public int take(
            long upTo,
            Collection<Long> writers,
            long reader,
            Inventory inventory,
            Consumer<JournalRow> rows,
            BooleanSupplier evict)
            throws SQLException {
        String query = "select id, writer, table_schema, table_name, old_rows, new_rows from " + journal
                + " where id <= " + upTo + (writers.isEmpty() ? "" : " or writer in " + Sql.listOf(writers))
                + " order by id limit " + BATCH + " for update skip locked";
        return Sql.inTransaction(connection, () -> {
            Sql.execute(connection, dialect.readerSettings());
            List<Long> ids = new ArrayList<>();
            try (PreparedStatement statement = connection.prepareStatement(query)) {
                statement.setFetchSize(100);
                try (ResultSet result = statement.executeQuery()) {
                    while (result.next()) {
                        ids.add(result.getLong(1));
                        rows.accept(rowOf(result, inventory));
                    }
                }
            }
            if (ids.isEmpty()) {
                return 0;
            }
            // A cache that claims the journal after this look evicts everything, and so these rows too.
            if (Sql.rows(connection, "select 1 from " + state + " where reader = " + reader)
                            .isEmpty()
                    || !evict.getAsBoolean()) {
                return -1;
            }
            update(dialect.delete(ids));
            return ids.size();
        });
    }

    /** Returns a row for each table that has rows up to an id, whoever holds them. It locks nothing. */
    public List<JournalRow> tablesUpTo(long id) throws SQLException {
        return Sql.query(
                connection,
                "select distinct 0, 0, table_schema, table_name from " + journal + " where id <= ?",
                row -> new JournalRow(0, 0, tableOf(row), List.of(), List.of()),
                id);
    }

    private JournalRow rowOf(ResultSet row, Inventory inventory) throws SQLException {
        TableName name = tableOf(row);
        JournalTable table = name == null ? null : inventory.table(name);
        List<Image> before;
        List<Image> after;
        try {
            before = table == null ? null : dialect.images(row, 5, table);
            after = table == null ? null : dialect.images(row, 6, table);
        } catch (IllegalArgumentException | IndexOutOfBoundsException notFromTrigger) {
            before = null;
            after = null;
        }
        return before == null || after == null
                ? new JournalRow(row.getLong(1), row.getLong(2), name, List.of(), List.of())
                : new JournalRow(row.getLong(1), row.getLong(2), name, before, after);
    }

    private static @Nullable TableName tableOf(ResultSet row) throws SQLException {
        String schema = row.getString(3);
        String name = row.getString(4);
        return schema == null || name == null ? null : new TableName(schema, name);
    }

    private int update(String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return statement.executeUpdate();
        }
    }

    /**
     * The ends of the journal, and its state.
     *
     * @param oldest the lowest id, or 0 if the journal is empty
     * @param newest the highest id, or 0
     * @param reader names the cache that empties the journal
     * @param fingerprint what a node last gave to {@link #remember}
     */
    public record Head(long oldest, long newest, long reader, String fingerprint) {

        /** Returns whether every row up to an id that had been committed has been evicted. */
        public boolean isPast(long id) {
            return oldest == 0 || oldest > id;
        }
    }
}
