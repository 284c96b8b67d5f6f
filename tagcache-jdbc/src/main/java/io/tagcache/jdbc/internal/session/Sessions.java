package io.tagcache.jdbc.internal.session;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.CacheScope;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.database.Databases;
import io.tagcache.jdbc.internal.journal.Journals;
import io.tagcache.jdbc.internal.link.CacheLink;
import io.tagcache.jdbc.internal.reads.Readers;
import io.tagcache.jdbc.internal.writes.Invalidator;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all the followed connections of an application share. */
public final class Sessions {

    final CacheLink link;
    final Readers readers;
    final Invalidator invalidator;
    final CallersState callers;
    final Journals journals;

    private final Databases databases;

    /** What borrowers have left on pooled connections, by the driver's own connection. */
    private final Map<Connection, Session.Leftovers> leftovers = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<Connection, Session.Leftovers>build()
            .asMap();

    public Sessions(
            CacheLink link,
            Databases databases,
            Readers readers,
            Invalidator invalidator,
            CallersState callers,
            Journals journals) {
        this.link = link;
        this.databases = databases;
        this.readers = readers;
        this.invalidator = invalidator;
        this.callers = callers;
        this.journals = journals;
    }

    public Databases databases() {
        return databases;
    }

    /** Makes the lookup key of a routing data source a scope. */
    public void addRoute(String dataSource, CacheScope key) {
        link.addScope(Session.routeName(dataSource), () -> {
            try {
                return key.current();
            } catch (RuntimeException noRoute) {
                // This caller cannot reach any of the databases.
                return "(none)";
            }
        });
    }

    /**
     * Runs the borrowing of a connection. A load whose statements were not understood would not be cached, so it
     * gives metadata that is being read a moment to arrive, as does the first statement of a starting application.
     */
    public @Nullable Object borrow(@Nullable Database database, Session.Call call) throws Throwable {
        link.require();
        Load load = CurrentLoad.get();
        if (load != null) {
            load.waitsForResource(true);
        }
        try {
            if (database != null && !database.isKnown() && (database.isNew() || load != null)) {
                database.awaitMetadata();
            }
            return call.proceed();
        } finally {
            if (load != null) {
                load.waitsForResource(false);
            }
        }
    }

    public Session open(Connection connection, PoolKind pool, Supplier<Database> database) {
        Connection physical = leftovers.isEmpty() ? null : physical(connection);
        return new Session(this, connection, pool, database, physical == null ? null : leftovers.remove(physical));
    }

    void leave(Connection physical, Session.Leftovers left) {
        leftovers.put(physical, left);
    }

    static @Nullable Connection physical(Connection connection) {
        try {
            return connection.unwrap(Connection.class);
        } catch (SQLException | RuntimeException unsupported) {
            return null;
        }
    }
}
