package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.database.Databases;
import io.tagcache.jdbc.internal.journal.JournalReader.Outcome;
import io.tagcache.jdbc.internal.journal.JournalReader.State;
import io.tagcache.jdbc.internal.journal.store.Dialect;
import io.tagcache.jdbc.internal.journal.store.Inventory;
import io.tagcache.jdbc.internal.journal.store.TableName;
import io.tagcache.jdbc.internal.journal.store.UnsupportedDatabaseException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One database's journal on this node: the thread that empties it, and how far that has got. */
final class Journal {

    /** No value is served that a commit outdated longer ago than this. */
    static final long MOST_LAG = Duration.ofSeconds(1).toNanos();

    private static final Log logger = LogFactory.getLog(Journal.class);

    private static final long PAUSE = Duration.ofMillis(50).toNanos();
    private static final long PAUSE_AFTER_FAILURE = Duration.ofMillis(250).toNanos();
    private static final long SETTLING = Duration.ofMillis(200).toNanos();
    private static final long ANNOUNCEMENT_PERIOD = Duration.ofMillis(500).toNanos();

    final Database database;
    final SchemaWatch schema;
    final Warnings warnings = new Warnings();

    /** Completes when it is first up to date, or cannot be for now. It fails if the database can have no journal. */
    final CompletableFuture<Boolean> settled = new CompletableFuture<>();

    private final Receipts receipts = new Receipts();
    private final JournalReader reader;
    private final Thread thread = Databases.newThread(this::run);
    private final Runnable onProgress;

    /** Every commit before this time, on the monotonic clock, has been evicted. */
    private volatile long clearedAt = System.nanoTime() - MOST_LAG;

    private volatile @Nullable Dialect dialect;
    private volatile State state = State.READ;
    private volatile @Nullable String failure;
    private volatile boolean hasBeenEmptied;
    private volatile boolean givesReceipts;
    private volatile boolean stopped;

    // Used by the thread alone.
    private @Nullable ReaderConnection open;
    private long announcedAt = clearedAt;
    private int failures;
    private long lastCleared;
    private long caughtUpAt = clearedAt;

    Journal(
            Database database,
            SchemaWatch schema,
            @Nullable Installer installer,
            JournalEvictor evictor,
            Runnable onProgress) {
        this.database = database;
        this.schema = schema;
        this.reader = new JournalReader(schema, installer, evictor, receipts);
        this.onProgress = onProgress;
        thread.setName("tagcache-journal");
    }

    void start() {
        thread.start();
    }

    /** Ends the thread, and waits a moment for it to close its connection. */
    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
        try {
            thread.join(1000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        while (!stopped) {
            long begun = System.nanoTime();
            long pause;
            try {
                pause = turn();
                failure = null;
                failures = 0;
            } catch (UnsupportedDatabaseException e) {
                failure = e.getMessage();
                settled.completeExceptionally(e);
                break;
            } catch (SQLException | RuntimeException e) {
                logger.debug("The journal of data source '" + database.name() + "' could not be read", e);
                // A driver's message about a connection may hold the URL, with its password.
                failure = e instanceof SQLException sql && open != null
                        ? sql.getMessage()
                        : "no connection could be opened (" + e.getClass().getSimpleName() + ")";
                settled.complete(false);
                disconnect();
                schema.outdate();
                pause = PAUSE_AFTER_FAILURE << Math.min(failures++, 4);
            }
            LockSupport.parkNanos(begun + pause - System.nanoTime());
        }
        disconnect();
    }

    /** Returns how long after its start the next turn is due. */
    private long turn() throws SQLException {
        ReaderConnection using = open == null ? ReaderConnection.open(database) : open;
        boolean isNew = open == null;
        open = using;
        Dialect known = dialect == null ? Dialect.of(using.connection()) : dialect;
        dialect = known;
        if (isNew) {
            tryReceipt(using.connection(), known);
        }
        Outcome outcome = reader.turn(using.connection(), known, isBehind());
        state = outcome.state();
        outcome.cleared().ifPresent(this::cleared);
        onProgress.run();
        if (!outcome.hasMore() && !reader.isRetrying() && (state != State.READ || !isBehind())) {
            settled.complete(true);
        }
        if (using.isScarce()) {
            disconnect();
        } else if (System.nanoTime() - announcedAt > ANNOUNCEMENT_PERIOD) {
            announcedAt = System.nanoTime();
            known.announceReader(using.connection(), state == State.READ && !isLongBehind());
        }
        return outcome.hasMore() ? 0 : state == State.MISSING ? PAUSE_AFTER_FAILURE : PAUSE;
    }

    /** A call may have found an entry just before a late eviction, and be yet to ask whether it may be served. */
    private void cleared(long at) {
        long now = System.nanoTime();
        if (hasBeenEmptied && now - lastCleared >= MOST_LAG) {
            caughtUpAt = now;
        }
        lastCleared = at;
        hasBeenEmptied = true;
        if (now - caughtUpAt >= SETTLING) {
            clearedAt = at;
        }
    }

    private void disconnect() {
        ReaderConnection closing = open;
        Dialect known = dialect;
        open = null;
        if (closing != null) {
            closing.close(known);
        }
    }

    long clearedAt() {
        return clearedAt;
    }

    boolean isBehind() {
        return System.nanoTime() - clearedAt >= MOST_LAG;
    }

    /** Returns whether it has had ample time for a first turn, and is behind. */
    boolean isLongBehind() {
        return System.nanoTime() - clearedAt >= 10 * MOST_LAG;
    }

    boolean hasBeenEmptied() {
        return hasBeenEmptied;
    }

    /** Returns whether the database has no journal, nor what is left of one. */
    boolean isAbsent() {
        Inventory inventory = schema.inventory();
        return settled.isCompletedExceptionally()
                || (state == State.MISSING && inventory != null && !inventory.isInstalled());
    }

    @Nullable
    String failure() {
        return failure;
    }

    List<TableName> tablesWithoutTriggers() {
        Inventory inventory = schema.inventory();
        return inventory == null || state == State.MISSING ? List.of() : inventory.withoutTriggers();
    }

    List<String> problems() {
        List<String> problems = new ArrayList<>();
        if (isBehind()) {
            problems.add(describeLag());
        }
        List<TableName> uncovered = tablesWithoutTriggers();
        if (!uncovered.isEmpty()) {
            problems.add(describe(uncovered));
        }
        return problems;
    }

    String describe(List<TableName> uncovered) {
        return this + " has no triggers on " + uncovered.stream().limit(10).toList()
                + (uncovered.size() > 10 ? " and more" : "") + ", so what is read from there is not cached."
                + " Run the SQL of GET /actuator/tagcache/journal.";
    }

    String describeLag() {
        return this + " is behind, so values with derived tags are not served: " + whyBehind() + ".";
    }

    boolean waitsForRedis() {
        return state == State.NO_REDIS && failure == null;
    }

    /** Returns why it is behind, and what to do about that. */
    private String whyBehind() {
        String cause = failure;
        if (cause != null) {
            return "it cannot be read: " + cause
                    + ". If the user lacks a right, have the journal's owner run the SQL of"
                    + " GET /actuator/tagcache/journal";
        }
        return switch (state) {
            case READ -> "it has not been emptied for more than a second. Look for a slow database or Redis";
            case MISSING ->
                "its tables are missing, or closed to this user. Run the SQL of GET /actuator/tagcache/journal";
            case NO_REDIS -> "Redis is unavailable";
            case SHARED ->
                "nodes with another Redis or another tagcache.key-prefix take its rows too."
                        + " Give all the nodes that use this schema the same";
        };
    }

    /**
     * Asks a connection which rows of the journal it is about to commit.
     *
     * @throws SQLException if asking has aborted the transaction, whose commit might then roll back with no error
     */
    @Nullable
    Consumer<Collection<String>> receiptFor(Connection connection) throws SQLException {
        Dialect known = dialect;
        if (known == null || !givesReceipts || isBehind()) {
            return null;
        }
        try {
            return receiptFor(connection, known);
        } catch (SQLException e) {
            if (known.hasAbortedTransaction(e)) {
                throw e;
            }
            return null;
        }
    }

    private @Nullable Consumer<Collection<String>> receiptFor(Connection connection, Dialect known)
            throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(known.receiptQuery());
                ResultSet row = query.executeQuery()) {
            long writer = row.next() ? row.getLong(1) : 0;
            long upTo = writer == 0 ? 0 : row.getLong(2);
            return upTo == 0 ? null : tags -> receipts.add(writer, upTo, tags);
        }
    }

    /** The application's connections are asked only what has worked on this one. */
    private void tryReceipt(Connection connection, Dialect known) {
        try {
            receiptFor(connection, known);
            givesReceipts = true;
        } catch (SQLException e) {
            logger.debug("This node's own writes will be evicted a second time, from the journal", e);
            givesReceipts = false;
        }
    }

    @Override
    public String toString() {
        return "The journal of data source '" + database.name() + "'";
    }
}
