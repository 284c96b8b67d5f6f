package io.tagcache.jdbc.internal.journal.store;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What differs between databases, for the journal that belongs to one connection's default schema. */
public sealed interface Dialect permits PostgresqlDialect, MysqlDialect {

    /**
     * Returns the dialect of a connection's database.
     *
     * @throws UnsupportedDatabaseException if that can have no journal
     */
    static Dialect of(Connection connection) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        String product = database.getDatabaseProductName();
        return switch (product) {
            case "PostgreSQL" -> new PostgresqlDialect(connection);
            case "MariaDB", "MySQL" -> new MysqlDialect(connection);
            default -> throw new UnsupportedDatabaseException("the database is " + product);
        };
    }

    /** Returns the quoted name of the schema that holds the journal. */
    String schema();

    /** Returns the statements with which a transaction that takes rows begins. */
    List<String> readerSettings();

    /** Returns the statement that deletes rows of the journal, and waits for no others. */
    String delete(List<Long> ids);

    /** Tells writers whether a node is emptying the journal, if they need to know. */
    void announceReader(Connection connection, boolean isReading) throws SQLException;

    /** Returns a query whose one row has the writer and the highest id of what its connection has recorded so far. */
    String receiptQuery();

    /** Returns whether a query's failure has aborted a transaction that was sound before. */
    boolean hasAbortedTransaction(SQLException failure);

    /** Returns the images in a column of the journal, or null if they do not fit the table. */
    @Nullable
    List<Image> images(ResultSet row, int column, JournalTable table) throws SQLException;

    /** Takes a look that is cheap enough for several times a second. */
    Glance glance(Connection connection) throws SQLException;

    /** Returns the schemas in which a table has one of the journal's triggers. It may look at the whole server. */
    Set<String> schemasWithTriggers(Connection connection) throws SQLException;

    /** Reads the tables of the connection's database, and on MySQL of the other databases that are given. */
    Inventory inventory(Connection connection, Set<String> schemas, Predicate<String> ignored) throws SQLException;

    /** Returns the statements that make the journal's own tables and routine, if they are missing. */
    List<String> install();

    /** Returns the statements that drop those. */
    List<String> remove();

    /** Runs statements that change the schema, and gives up soon if they must wait for a lock. */
    void alter(Connection connection, List<String> statements) throws SQLException;

    /** Joins statements into a script for the database's own client, or for Flyway. */
    String script(List<String> statements);

    /**
     * What a quick look shows.
     *
     * @param schema differs if a table or a trigger may have come or gone
     * @param unseenWrites differs if data may have changed without firing a trigger
     * @param isReadOnly whether the server is a replica, on which nothing can be deleted
     */
    record Glance(String schema, String unseenWrites, boolean isReadOnly) {}
}
