package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.journal.store.Dialect;
import io.tagcache.jdbc.internal.journal.store.Inventory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Notices what no trigger records: DDL, the loss of a trigger, a restart of PostgreSQL, and a truncation on MySQL. */
final class SchemaWatch {

    private static final long GLANCE_PERIOD = Duration.ofMillis(200).toNanos();
    private static final long SHORTEST_REST = Duration.ofMillis(400).toNanos();
    private static final long LONGEST_REST = Duration.ofMinutes(1).toNanos();

    /** Unless a glance shows a change, reading all the tables takes at most this share of the time. */
    private static final int REST_PER_WORK = 100;

    private final Predicate<String> ignored;
    private final Set<String> schemas = ConcurrentHashMap.newKeySet();

    private volatile @Nullable Inventory inventory;
    private volatile boolean isOutdated = true;
    private Dialect.Glance glance = new Dialect.Glance("", "", false);
    private String earlierUnseenWrites = "";
    private long lookedAt;
    private long nextReading;

    SchemaWatch(Predicate<String> ignored) {
        this.ignored = ignored;
    }

    /** Looks at the database if that is due, and returns its tables. */
    Inventory look(Connection connection, Dialect dialect) throws SQLException {
        long now = System.nanoTime();
        Inventory known = inventory;
        if (known != null && !isOutdated && now - lookedAt < GLANCE_PERIOD) {
            return known;
        }
        Dialect.Glance seen = dialect.glance(connection);
        boolean changed = !seen.schema().equals(glance.schema());
        if (known == null) {
            schemas.addAll(dialect.schemasWithTriggers(connection));
        }
        if (known == null || changed || isOutdated || now - nextReading >= 0) {
            isOutdated = false;
            long begun = System.nanoTime();
            Inventory read = dialect.inventory(connection, new HashSet<>(schemas), ignored);
            long rest = Math.max(SHORTEST_REST, Math.min(LONGEST_REST, REST_PER_WORK * (System.nanoTime() - begun)));
            // MySQL counts a statement as it begins, so its effect may show only at the next look.
            nextReading = changed && known != null ? now : now + rest;
            inventory = read;
            known = read;
        }
        earlierUnseenWrites = glance.unseenWrites().isEmpty() ? seen.unseenWrites() : glance.unseenWrites();
        glance = seen;
        lookedAt = now;
        return known;
    }

    /** Has another schema looked at from now on. Any thread may call it. */
    void include(String schema) {
        if (schemas.add(schema)) {
            isOutdated = true;
        }
    }

    Set<String> schemas() {
        return Set.copyOf(schemas);
    }

    void outdate() {
        isOutdated = true;
    }

    /** Returns null until the first look. Any thread may call it. */
    @Nullable
    Inventory inventory() {
        return inventory;
    }

    /** Returns a text that changes with all that is watched. An unseen write changes it twice, as it may not have ended. */
    String fingerprint(Inventory of) {
        return of.fingerprint() + ' ' + glance.unseenWrites().hashCode() + ' ' + earlierUnseenWrites.hashCode();
    }

    /** Returns when the last look began, on the monotonic clock. */
    long lookedAt() {
        return lookedAt;
    }

    boolean isReadOnly() {
        return glance.isReadOnly();
    }
}
