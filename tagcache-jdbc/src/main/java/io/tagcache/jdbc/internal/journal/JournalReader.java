package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.journal.store.Dialect;
import io.tagcache.jdbc.internal.journal.store.Inventory;
import io.tagcache.jdbc.internal.journal.store.JournalStore;
import io.tagcache.jdbc.internal.journal.store.JournalStore.Head;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One turn of a node's work on a journal: it looks at the schema, installs what is missing, and takes the rows. */
final class JournalReader {

    /** A node that has to claim the journal this often in a row, each soon after the last, shares it with another cache. */
    private static final int CLAIMS_OF_RIVALS = 4;

    private static final long SOON = Duration.ofSeconds(2).toNanos();

    private final SchemaWatch schema;
    private final @Nullable Installer installer;
    private final JournalEvictor evictor;
    private final Drain drain;

    /** The schema as of which this node has evicted. */
    private @Nullable String fingerprint;

    private int claims;
    private long claimedAt;

    JournalReader(SchemaWatch schema, @Nullable Installer installer, JournalEvictor evictor, Receipts receipts) {
        this.schema = schema;
        this.installer = installer;
        this.evictor = evictor;
        this.drain = new Drain(evictor, receipts);
    }

    /** Takes a turn. If it is in a hurry, it leaves no rows to their writers. */
    Outcome turn(Connection connection, Dialect dialect, boolean hurry) throws SQLException {
        JournalStore store = new JournalStore(connection, dialect);
        Inventory inventory = schema.look(connection, dialect);
        boolean mayWrite = !schema.isReadOnly();
        long lookedAt = System.nanoTime();
        Head head = inventory.hasJournalTables() ? store.head() : null;
        boolean installed =
                installer != null && mayWrite && installer.work(connection, dialect, inventory, head != null);
        if (installed) {
            schema.outdate();
        }
        long reader = evictor.cacheId();
        if (head == null || reader == 0) {
            return new Outcome(head == null ? State.MISSING : State.NO_REDIS, drain.forget(), installed);
        }
        String current = schema.fingerprint(inventory);
        if (!current.equals(fingerprint == null ? head.fingerprint() : fingerprint)) {
            if (!evictor.evictEverything()) {
                return new Outcome(State.NO_REDIS, drain.forget(), installed);
            } else if (mayWrite) {
                store.remember(current);
            }
        }
        fingerprint = current;
        if (head.reader() != reader) {
            if (mayWrite) {
                store.claim(reader);
                claims = claims > 0 && lookedAt - claimedAt < SOON ? claims + 1 : 1;
                claimedAt = lookedAt;
            }
            return new Outcome(isShared(lookedAt) ? State.SHARED : State.READ, drain.forget(), mayWrite && claims == 1);
        } else if (isShared(lookedAt)) {
            // The other cache is about to take it back, so nothing is served; the rows must still not pile up.
            drain.run(store, inventory, head, lookedAt, reader, true, mayWrite);
            return new Outcome(State.SHARED, OptionalLong.empty(), false);
        }
        OptionalLong cleared = drain.run(store, inventory, head, lookedAt, reader, hurry, mayWrite);
        if (cleared.isPresent() && cleared.getAsLong() - schema.lookedAt() > 0) {
            cleared = OptionalLong.of(schema.lookedAt());
        }
        return new Outcome(State.READ, cleared, installed);
    }

    /** Returns whether a step of the installation has failed in a way that may well pass. */
    boolean isRetrying() {
        return installer != null && installer.isRetrying();
    }

    private boolean isShared(long now) {
        return claims >= CLAIMS_OF_RIVALS && now - claimedAt < SOON;
    }

    /** What a turn found. */
    enum State {
        READ,
        MISSING,
        NO_REDIS,
        /** Nodes on another Redis, or with another key prefix, take its rows too. */
        SHARED
    }

    /**
     * The result of a turn.
     *
     * @param cleared a time before which every commit and all DDL have been evicted
     * @param hasMore whether the next turn should follow at once
     */
    record Outcome(State state, OptionalLong cleared, boolean hasMore) {}
}
