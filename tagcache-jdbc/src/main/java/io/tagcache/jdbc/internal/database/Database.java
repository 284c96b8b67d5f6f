package io.tagcache.jdbc.internal.database;

import io.tagcache.jdbc.internal.catalogue.Catalogue;
import io.tagcache.jdbc.internal.rules.Plans;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;

/**
 * One database, as one user sees it. Its metadata is read in the background, on a connection that no caller holds, and
 * once for all callers. Until then statements are understood from their text alone.
 */
public final class Database {

    private static final Log logger = LogFactory.getLog(Database.class);

    /** DDL from outside is noticed within this time. */
    private static final long PERIOD = Duration.ofMinutes(1).toNanos();

    private static final long FIRST_RETRY = Duration.ofMillis(100).toNanos();
    private static final long IDLE = Duration.ofMinutes(5).toNanos();

    /** Callers wait for a reading only during its first moments, so that a slow one holds up none of them for long. */
    private static final long LONGEST_WAIT = Duration.ofMillis(500).toNanos();

    private final String name;
    private final Connector connector;
    private final Databases all;
    private final Map<String, Database> otherUsers = new ConcurrentHashMap<>();

    private volatile Metadata textOnly;
    private volatile @Nullable Metadata latest;
    private volatile Defaults defaults = Defaults.UNKNOWN;
    private volatile boolean used;
    private volatile boolean missedName;
    private volatile boolean attempted;

    // Guarded by this.
    private @Nullable CompletableFuture<?> reading;
    private long readingSince;
    private long readAt = System.nanoTime();
    private long usedAt = readAt;
    private long notBefore = readAt;
    private long retryPause;

    Database(String name, Connector connector, Databases all, Plans plans) {
        this.name = name;
        this.connector = connector;
        this.all = all;
        this.textOnly = new Metadata(null, plans, () -> false, null);
    }

    /** Returns the name of its data source. */
    public String name() {
        return name;
    }

    /** Returns the same database as another user sees it. */
    public Database asUser(String user, @Nullable String password) {
        return otherUsers.computeIfAbsent(
                user, key -> new Database(name, connector.as(user, password), all, textOnly.plans()));
    }

    public Defaults defaults() {
        return defaults;
    }

    /** Returns what the next statement is to be understood with. It never waits. */
    public Metadata metadata() {
        if (!used) {
            used = true;
        }
        Metadata known = latest;
        return known == null || known.isOutdated() ? textOnly : known;
    }

    /** Returns the catalogue that was read last, though it may be outdated. */
    public @Nullable Catalogue lastCatalogue() {
        Metadata known = latest;
        return known == null ? null : known.catalogue();
    }

    public Metadata withoutMetadata() {
        return textOnly;
    }

    public boolean isKnown() {
        return metadata().isKnown();
    }

    boolean isOutdated() {
        Metadata known = latest;
        return known != null && known.isOutdated();
    }

    /** Returns whether no attempt to read its metadata has ended yet. */
    public boolean isNew() {
        return !attempted;
    }

    /** Is told that a statement named something that the catalogue lacks, and that may have been made from outside. */
    public void missedName() {
        if (!missedName) {
            missedName = true;
        }
    }

    /** Has the metadata read now, unless that has just failed, and waits a moment for it. */
    public void awaitMetadata() {
        CompletableFuture<?> begun;
        long left;
        synchronized (this) {
            begun = textOnly.problem() == null ? read() : null;
            left = readingSince + LONGEST_WAIT - System.nanoTime();
        }
        if (begun != null && left > 0) {
            begun.copy().completeOnTimeout(null, left, TimeUnit.NANOSECONDS).join();
        }
    }

    /** Begins a reading if one is due. A database that is not in use is left alone, so that its pool can shrink. */
    synchronized void maintain() {
        otherUsers.values().forEach(Database::maintain);
        long now = System.nanoTime();
        if (used) {
            used = false;
            usedAt = now;
        }
        Metadata known = latest;
        boolean unknown = known == null ? attempted : known.isOutdated();
        boolean due = (unknown && (retryPause == 0 || usedAt - readAt > 0)) || now - readAt > PERIOD;
        if (now - usedAt < IDLE && (due || missedName) && (now - notBefore >= 0 || (unknown && isWaitingForName()))) {
            read();
        }
    }

    private boolean isWaitingForName() {
        return retryPause > 0 && textOnly.problem() == null;
    }

    /** Returns the reading that is under way, after it has begun one if there is none. */
    synchronized CompletableFuture<?> read() {
        if (reading == null || reading.isDone()) {
            readingSince = System.nanoTime();
            reading = all.inBackground(this::readNow);
        }
        return reading;
    }

    private void readNow() {
        long begun = System.nanoTime();
        boolean forName = missedName;
        missedName = false;
        BooleanSupplier outdated = all.untilSchemaChanges();
        Metadata before = latest;
        boolean wasCurrent = before != null && !before.isOutdated();
        try {
            Catalogue catalogue = readCatalogue();
            if (before != null && catalogue.equals(before.catalogue())) {
                latest = new Metadata(
                        catalogue, before.plans(), outdated, forName ? "it is not in the catalogue" : null);
            } else {
                latest = new Metadata(catalogue, textOnly.plans().with(catalogue), outdated, null);
                catalogue.warnings().forEach(warning -> all.warnOnce("Data source '" + name + "': " + warning));
            }
            textOnly = textOnly.with(null);
            boolean changed = before != null && !catalogue.equals(before.catalogue());
            ended(begun, forName && !changed);
            if (changed && wasCurrent && !outdated.getAsBoolean()) {
                // Writes since that DDL may have reached further than was thought.
                all.changedFromOutside();
            }
        } catch (SQLException | RuntimeException e) {
            logger.debug(
                    "The metadata of data source '" + name + "' could not be read, and will be asked for again", e);
            if (attempted && retryPause > 0) {
                textOnly = textOnly.with(
                        "the metadata of data source '" + name + "' cannot be read (" + describe(e) + ")");
            }
            ended(begun, true);
        }
    }

    /** A driver's message may hold the URL, with its password. */
    private static String describe(Exception e) {
        return e.getClass().getSimpleName() + (e instanceof SQLException sql ? ", SQL state " + sql.getSQLState() : "");
    }

    private Catalogue readCatalogue() throws SQLException {
        try (Connection connection = connector.connect(false)) {
            boolean manual = !connection.getAutoCommit();
            if (manual) {
                // The pool may have left an old snapshot open, and a failed query must not fail the next ones.
                connection.rollback();
                connection.setAutoCommit(true);
            }
            try {
                // Later the connection may have what a caller left on it.
                if (defaults.equals(Defaults.UNKNOWN)) {
                    defaults = Defaults.of(connection);
                    all.found(defaults);
                }
                return Catalogue.read(connection);
            } finally {
                if (manual) {
                    connection.setAutoCommit(false);
                }
            }
        }
    }

    /** Rests for longer after each reading that did not help, and always for longer than it has worked. */
    private synchronized void ended(long begun, boolean inVain) {
        readAt = System.nanoTime();
        retryPause = inVain ? Math.min(Math.max(FIRST_RETRY, 2 * retryPause), PERIOD / 4) : 0;
        notBefore = readAt + Math.max(retryPause, 2 * (readAt - begun));
        attempted = true;
    }

    /** Opens a connection for work in the background. */
    public Connection connect() throws SQLException {
        return connector.connect(false);
    }

    /** Opens one that is to be kept. It is from the application's pool unless that is Hikari. */
    public Connection connectForLong() throws SQLException {
        return connector.connect(true);
    }

    /** Returns whether that connection is all that the application's pool has. */
    public boolean hasOneConnection() {
        DataSource source = connector.source();
        // These are the names of the limit in Tomcat's pool and Druid, in DBCP, in Hikari, and in c3p0 and Oracle's.
        return source != null
                && !Connector.isPlainHikari(source)
                && Stream.of("maxActive", "maxTotal", "maximumPoolSize", "maxPoolSize")
                        .anyMatch(limit -> has(source, limit, 1));
    }

    /** Returns whether the application has closed its pool or let go of it, as it does when a tenant is removed. */
    public boolean isClosed() {
        DataSource source = connector.source();
        return source == null || has(source, "closed", true);
    }

    private static boolean has(DataSource source, String property, Object value) {
        BeanWrapper pool = new BeanWrapperImpl(source);
        return pool.isReadableProperty(property) && value.equals(pool.getPropertyValue(property));
    }
}
