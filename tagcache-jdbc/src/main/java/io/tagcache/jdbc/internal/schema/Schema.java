package io.tagcache.jdbc.internal.schema;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One database's metadata, between two changes to it. It is read over the connection whose statement needs it: another
 * might lead to another database, or not be free.
 */
public final class Schema {

    private static final Log logger = LogFactory.getLog(Schema.class);

    private final BooleanSupplier outdated;
    private volatile @Nullable Catalogue catalogue;
    private volatile boolean unreadable;

    public Schema(BooleanSupplier outdated) {
        this.outdated = outdated;
    }

    /** Returns whether some node may have run DDL since this object was made. */
    public boolean isOutdated() {
        return outdated.getAsBoolean();
    }

    /** Returns the catalogue if it has been read. */
    public @Nullable Catalogue known() {
        return catalogue;
    }

    /** Returns the catalogue, or null if the database does not give it. */
    public @Nullable Catalogue catalogue(Connection connection) {
        if (catalogue == null) {
            catalogue = read(connection, () -> new Catalogue(connection));
        }
        return catalogue;
    }

    /** Returns a plain table of the catalogue, or null if the database does not describe it. */
    public @Nullable Table table(Catalogue in, String name, Connection connection) {
        Table table = in.described(name);
        return table != null ? table : read(connection, () -> in.describe(name, connection));
    }

    private <T> @Nullable T read(Connection connection, Lookup<T> lookup) {
        try {
            return unreadable ? null : isolated(connection, lookup);
        } catch (SQLException | RuntimeException e) {
            // A transaction that has failed already, or a broken connection, says nothing about the database.
            String state = e instanceof SQLException failure ? String.valueOf(failure.getSQLState()) : "";
            if (!state.startsWith("25") && !state.startsWith("08")) {
                unreadable = true;
                logger.warn("The database's tables and triggers could not be listed, so each write evicts all derived"
                        + " tags: " + e);
            }
            return null;
        }
    }

    /** On PostgreSQL, a query that fails would otherwise abort the application's transaction. */
    private static <T> T isolated(Connection connection, Lookup<T> lookup) throws SQLException {
        if (connection.getAutoCommit()
                || !connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
            return lookup.run();
        }
        Savepoint before = connection.setSavepoint();
        try {
            return lookup.run();
        } finally {
            connection.rollback(before);
            connection.releaseSavepoint(before);
        }
    }

    private interface Lookup<T> {
        T run() throws SQLException;
    }
}
