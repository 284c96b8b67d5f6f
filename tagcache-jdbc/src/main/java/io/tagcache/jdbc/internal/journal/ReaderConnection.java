package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.journal.store.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The connection through which a node empties a journal. It is kept, since a full pool would otherwise stop the journal,
 * and so turn hits into yet more queries.
 *
 * @param isScarce whether it is all that the application's pool has, and so must go back after each turn
 * @param autoCommit what it had when it was opened
 * @param networkTimeout the same
 */
record ReaderConnection(Connection connection, boolean isScarce, boolean autoCommit, int networkTimeout) {

    private static final Duration NETWORK_TIMEOUT = Duration.ofSeconds(30);

    static ReaderConnection open(Database database) throws SQLException {
        Connection connection = database.connectForLong();
        try {
            ReaderConnection opened = new ReaderConnection(
                    connection,
                    database.hasOneConnection(),
                    connection.getAutoCommit(),
                    connection.getNetworkTimeout());
            connection.setNetworkTimeout(Runnable::run, (int) NETWORK_TIMEOUT.toMillis());
            if (!opened.autoCommit) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
            return opened;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** Gives it back as it was found. */
    void close(@Nullable Dialect dialect) {
        try (connection) {
            if (dialect != null) {
                dialect.announceReader(connection, false);
            }
            connection.setAutoCommit(autoCommit);
            connection.setNetworkTimeout(Runnable::run, networkTimeout);
        } catch (SQLException | RuntimeException e) {
            LogFactory.getLog(Journal.class).debug("The journal's connection is broken", e);
        }
    }
}
