package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.journal.store.Dialect;
import io.tagcache.jdbc.internal.journal.store.Inventory;
import io.tagcache.jdbc.internal.journal.store.JournalTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Installs the journal and keeps its triggers up with the tables, one table at a time. Nodes need no lock for that: every
 * step can be repeated, and a node whose step meets another's finds the work done when it looks again.
 */
final class Installer {

    private static final Log logger = LogFactory.getLog(Installer.class);

    /** The thread goes back to emptying the journal after this long. */
    private static final long TURN = Duration.ofMillis(200).toNanos();

    private static final long FIRST_PAUSE = Duration.ofMillis(200).toNanos();
    private static final int MOST_DOUBLINGS = 7;

    /** Earlier failures are likely to be a busy table, or another node at the same step. */
    private static final int FAILURES_BEFORE_WARNING = 4;

    private final String dataSource;
    private final Map<String, Failure> failures = new HashMap<>();
    private boolean isRetrying;

    Installer(String dataSource) {
        this.dataSource = dataSource;
    }

    /**
     * Takes the steps that are due, and returns whether it tried any.
     *
     * @param hasTables whether the journal's own tables exist
     */
    boolean work(Connection connection, Dialect dialect, Inventory inventory, boolean hasTables) {
        isRetrying = false;
        if (!hasTables || !inventory.isInstalled()) {
            return attempt(connection, dialect, "install the journal", dialect.install());
        }
        long begun = System.nanoTime();
        boolean tried = false;
        for (JournalTable table : inventory.wanted()) {
            if (!table.isUpToDate() && System.nanoTime() - begun < TURN) {
                tried |= attempt(
                        connection, dialect, "install the journal's triggers on " + table.name(), table.install());
            }
        }
        for (JournalTable table : inventory.tables()) {
            // A trigger would fail the writes that reach a foreign partition.
            if (table.obstacle() != null && !table.remove().isEmpty()) {
                tried |= attempt(
                        connection, dialect, "remove the journal's triggers from " + table.name(), table.remove());
            }
        }
        return tried;
    }

    boolean isRetrying() {
        return isRetrying;
    }

    private boolean attempt(Connection connection, Dialect dialect, String what, List<String> statements) {
        Failure last = failures.get(what);
        if (last != null && System.nanoTime() - last.retryAt < 0) {
            isRetrying |= last.count < FAILURES_BEFORE_WARNING;
            return false;
        }
        try {
            dialect.alter(connection, statements);
            failures.remove(what);
            logger.info("Ran the SQL to " + what + ", in data source '" + dataSource + "'");
        } catch (SQLException e) {
            int count = last == null ? 1 : last.count + 1;
            failures.put(
                    what, new Failure(count, System.nanoTime() + (FIRST_PAUSE << Math.min(count - 1, MOST_DOUBLINGS))));
            String message = "Could not " + what + ", in data source '" + dataSource + "': " + e.getMessage();
            if (count == FAILURES_BEFORE_WARNING) {
                logger.warn(message + ". It will be tried again. If the application's user does not own the tables,"
                        + " have their owner run the SQL of GET /actuator/tagcache/journal.");
            } else {
                logger.debug(message);
            }
        }
        return true;
    }

    private record Failure(int count, long retryAt) {}
}
