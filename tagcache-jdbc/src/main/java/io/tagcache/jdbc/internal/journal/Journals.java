package io.tagcache.jdbc.internal.journal;

import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.store.Header;
import io.tagcache.jdbc.internal.catalogue.Catalogue;
import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.database.Databases;
import io.tagcache.jdbc.internal.journal.store.Inventory;
import io.tagcache.jdbc.internal.link.CacheLink;
import io.tagcache.jdbc.internal.link.Markers;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.writes.Invalidator;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The journals of an application's databases. A node finds one in the catalogue that it reads anyway, so a database that
 * has none is asked nothing.
 */
public final class Journals {

    private static final Log logger = LogFactory.getLog(Journals.class);

    /** The application starts after this long, and the rest of a large schema gets its triggers in the background. */
    private static final Duration LONGEST_START = Duration.ofSeconds(20);

    private final CacheLink link;
    private final Databases databases;
    private final Invalidator invalidator;
    private final Predicate<String> ignoredTables;
    private final boolean install;
    private final Map<Database, Journal> running = new ConcurrentHashMap<>();

    /** The catalogues that show a journal which has turned out to be gone, or another schema's. Guarded by this. */
    private final Map<Database, Catalogue> misleading = new WeakHashMap<>();

    private boolean started;
    private boolean stopped;
    private volatile Presence presence = Presence.UNKNOWN;

    /** The earliest of the times up to which the journals have been emptied. */
    private volatile long clearedAt;

    public Journals(
            CacheLink link,
            Databases databases,
            Invalidator invalidator,
            Predicate<String> ignoredTables,
            boolean install) {
        this.link = link;
        this.databases = databases;
        this.invalidator = invalidator;
        this.ignoredTables = ignoredTables;
        this.install = install;
    }

    /**
     * Finds or installs the journals, waits until they have been emptied, and returns whether there are any.
     *
     * @throws IllegalStateException if one is to be installed in a database that cannot have it
     */
    public boolean start() {
        synchronized (this) {
            started = true;
            maintain();
        }
        long deadline = System.nanoTime() + LONGEST_START.toNanos();
        for (Journal journal : running.values()) {
            CompletableFuture<Boolean> settled = journal.settled.copy();
            try {
                settled.completeOnTimeout(false, deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                        .join();
            } catch (CompletionException e) {
                if (install) {
                    throw new IllegalStateException("tagcache.jdbc.journal.install is true, but data source '"
                            + journal.database.name()
                            + "' cannot have a journal. " + journal.failure() + " Remove the property, and install"
                            + " the journal with a migration in the databases that can have one.");
                }
            }
        }
        maintain();
        return !running.isEmpty();
    }

    /** Begins to empty the journals that have appeared, lets go of those that are gone, and logs what is wrong. */
    public synchronized void maintain() {
        if (!started || stopped) {
            return;
        }
        Collection<Database> all = databases.all();
        for (Journal journal : running.values()) {
            Database database = journal.database;
            if (!all.contains(database) || database.isClosed() || (!install && journal.isAbsent())) {
                retire(journal);
            } else {
                journal.warnings.check(journal, install);
            }
        }
        boolean allKnown = true;
        for (Database database : all) {
            Catalogue catalogue = database.lastCatalogue();
            allKnown &= catalogue != null;
            boolean found = catalogue != null
                    && catalogue.table("tagcache_journal") != null
                    && !catalogue.equals(misleading.get(database));
            if ((install || found) && !running.containsKey(database) && !database.isClosed()) {
                begin(database);
            }
        }
        progress();
        presence = !running.isEmpty() ? Presence.SOME : allKnown ? Presence.NONE : Presence.UNKNOWN;
    }

    private void begin(Database database) {
        Journal journal = new Journal(
                database,
                new SchemaWatch(ignoredTables),
                install ? new Installer(database.name()) : null,
                new JournalEvictor(database, link, invalidator),
                this::progress);
        running.put(database, journal);
        journal.start();
    }

    private void retire(Journal journal) {
        journal.stop();
        running.remove(journal.database);
        Catalogue catalogue = journal.database.lastCatalogue();
        if (catalogue != null) {
            misleading.put(journal.database, catalogue);
        }
        if (journal.isAbsent() && journal.hasBeenEmptied()) {
            logger.info("The journal of data source '" + journal.database.name() + "' has been removed");
            link.evictEverything();
        }
    }

    private void progress() {
        synchronized (running) {
            long earliest = System.nanoTime();
            for (Journal journal : running.values()) {
                earliest = journal.clearedAt() - earliest < 0 ? journal.clearedAt() : earliest;
            }
            clearedAt = earliest;
        }
    }

    public synchronized void resume() {
        stopped = false;
    }

    public synchronized void stop() {
        stopped = true;
        presence = Presence.UNKNOWN;
        running.values().forEach(Journal::stop);
        running.clear();
    }

    /** Returns whether an entry may have been outdated by a commit of more than a second ago. */
    public boolean hides(Header header, long now) {
        Presence known = presence;
        if (known == Presence.SOME) {
            return now - clearedAt >= Journal.MOST_LAG && Markers.isDerived(header);
        }
        return known == Presence.UNKNOWN && Markers.isJournaled(header);
    }

    public boolean arePresent() {
        return presence == Presence.SOME;
    }

    /** Returns why a value that was read from some tables, or from any, must not be cached. */
    public @Nullable Doubt doubt(Collection<String> tables, boolean anything) {
        for (Journal journal : running.values()) {
            Inventory inventory = journal.schema.inventory();
            // While one is behind, a value would not be served, except to the callers that wait for its load.
            Doubt doubt = inventory == null || journal.isBehind()
                    ? Doubt.QUIET
                    : Coverage.doubt(inventory, tables, anything, install);
            if (doubt != null) {
                return doubt;
            }
        }
        return null;
    }

    /** Is told of a query that a load may be given the result of, and of what has been set on its connection. */
    public void queried(Database database, Plan query, String sql, Collection<String> settings) {
        Journal journal = of(database);
        Catalogue catalogue = database.lastCatalogue();
        if (journal != null && catalogue != null) {
            Coverage.extend(journal.schema, catalogue, query, sql, settings);
        }
    }

    /**
     * Is called before a connection commits writes. Returns what is to be told of the tags that are evicted after that
     * commit, so that the journal does not evict them again.
     */
    public @Nullable Consumer<Collection<String>> receiptFor(Database database, Connection connection)
            throws SQLException {
        Journal journal = of(database);
        return journal == null ? null : journal.receiptFor(connection);
    }

    private @Nullable Journal of(Database database) {
        return arePresent() ? running.get(database) : null;
    }

    /** Returns what keeps values from being served, for the health check. */
    public List<String> problems() {
        return running.values().stream()
                .flatMap(journal -> journal.problems().stream())
                .toList();
    }

    /** Returns the age in seconds of the oldest commit that may not have been evicted. */
    public double lag() {
        return arePresent() ? (System.nanoTime() - clearedAt) / 1e9 : 0;
    }

    /** Returns how many tables lack the triggers that they should have. */
    public int uncoveredTables() {
        return running.values().stream()
                .mapToInt(journal -> journal.tablesWithoutTriggers().size())
                .sum();
    }

    /** Returns what the endpoint shows of each database, whether or not it has a journal. It queries them all. */
    public List<JournalReport> report() {
        return JournalReport.of(databases, running::get, ignoredTables);
    }

    /** Whether the application's databases have journals. */
    private enum Presence {
        /** The application has not started, or a database has not been reached. What was cached beside a journal is not served. */
        UNKNOWN,
        NONE,
        SOME
    }
}
