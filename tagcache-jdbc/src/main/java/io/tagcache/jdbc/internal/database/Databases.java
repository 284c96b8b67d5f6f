package io.tagcache.jdbc.internal.database;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.jdbc.internal.link.CacheLink;
import io.tagcache.jdbc.internal.rules.Plans;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The databases that an application's data sources lead to, and the threads that read their metadata. */
public final class Databases {

    private static final Log logger = LogFactory.getLog(Databases.class);

    private static final int THREADS = 8;
    private static final Duration LONGEST_START = Duration.ofSeconds(10);

    private final CacheLink link;
    private final Predicate<String> ignoredTables;
    private final Set<String> warnings = ConcurrentHashMap.newKeySet();
    private final Map<DataSource, Database> databases = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<DataSource, Database>build()
            .asMap();
    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            THREADS, THREADS, 2, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Databases::newThread);

    private volatile boolean started;
    private volatile boolean serializable;

    /** Takes a test for the tables, by their names in lower case, that are not followed. */
    public Databases(CacheLink link, Predicate<String> ignoredTables) {
        this.link = link;
        this.ignoredTables = ignoredTables;
        threads.allowCoreThreadTimeOut(true);
    }

    /** Returns the database of a data source that leads to no other. */
    public Database of(DataSource dataSource, String name) {
        return databases.computeIfAbsent(
                dataSource, key -> new Database(name, new Connector(key), this, new Plans(null, ignoredTables)));
    }

    public Collection<Database> all() {
        return List.copyOf(databases.values());
    }

    /** Reads the metadata that is not known yet, so that the application's first statements are understood. */
    public void start() {
        CompletableFuture.allOf(
                        all().stream().map(database -> readUntilKnown(database)).toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, LONGEST_START.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        started = true;
    }

    /** A reading that is under way may have begun before the last migration ended. */
    private static CompletableFuture<?> readUntilKnown(Database database) {
        return database.isKnown()
                ? CompletableFuture.completedFuture(true)
                : database.read()
                        .thenCompose(ended ->
                                database.isOutdated() ? database.read() : CompletableFuture.completedFuture(null));
    }

    public boolean hasStarted() {
        return started;
    }

    /** Begins the readings that are due. */
    public void maintain() {
        databases.values().forEach(Database::maintain);
    }

    /** Returns whether some pool's connections are SERIALIZABLE unless a transaction asks for less. */
    public boolean anyIsSerializable() {
        return serializable;
    }

    void found(Defaults defaults) {
        if (defaults.isolation() == Connection.TRANSACTION_SERIALIZABLE) {
            serializable = true;
        }
    }

    public CompletableFuture<?> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, threads);
    }

    BooleanSupplier untilSchemaChanges() {
        return link.untilSchemaChanges();
    }

    void changedFromOutside() {
        link.evictEverything();
    }

    void warnOnce(String warning) {
        if (warnings.add(warning)) {
            logger.warn(warning);
        }
    }

    /** Returns a thread for the module's work in the background. It inherits no caller's load or tenant. */
    public static Thread newThread(Runnable work) {
        Thread thread = new Thread(null, work, "tagcache-jdbc", 0, false);
        thread.setDaemon(true);
        return thread;
    }
}
