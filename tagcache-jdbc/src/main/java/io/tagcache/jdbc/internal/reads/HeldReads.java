package io.tagcache.jdbc.internal.reads;

import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.jdbc.internal.link.WatchList;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.rules.Read;
import io.tagcache.jdbc.internal.rules.Watches;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What has been read or written while a persistence context or a MyBatis session was open. It may give that data to a
 * load with no SQL, so each load that begins under it depends on all of this. Its size is bounded by the number of tables.
 */
final class HeldReads {

    /** Each load goes through these, so later queries count for their whole tables. */
    private static final int MOST_QUERIES = 32;

    private final List<Held> queries = new ArrayList<>();

    /** For each table of which any row may be held, since when. */
    private final Map<String, Long> tables = new HashMap<>(4);

    private @Nullable Long anythingSince;
    private @Nullable Doubt doubt;
    private boolean unknown;

    /** Takes no read for a query that is to count for its whole tables. */
    synchronized void add(Plan query, @Nullable Read read, long readAt) {
        if (query.readsAnything()) {
            addAnything(readAt);
        } else if (read != null && queries.size() < MOST_QUERIES) {
            queries.add(new Held(query, read, readAt));
        } else {
            addTables(query.tablesRead(), readAt);
        }
    }

    synchronized void addTables(Set<String> names, long at) {
        names.forEach(table -> tables.putIfAbsent(table, at));
    }

    synchronized void addAnything(long at) {
        anythingSince = anythingSince == null ? (Long) at : anythingSince;
    }

    /** Notes a statement that ran while its database's metadata was not known. */
    synchronized void addUnknown() {
        unknown = true;
    }

    synchronized void add(Doubt ofQuery) {
        doubt = doubt == null || doubt.excuse() != Doubt.Excuse.NOTHING ? ofQuery : doubt;
    }

    /** Nothing was declared when the data was read, unless some load had needed it. This one declares it for the next. */
    synchronized void copyTo(ReadSet load, WatchList watchList) {
        if (unknown) {
            load.spoil();
            return;
        }
        for (Held held : queries) {
            require(held.query.watches(), held.readAt, load, watchList);
            load.add(held.query, held.read);
        }
        tables.forEach((table, since) -> {
            require(Set.of(Watches.ofTable(table)), since, load, watchList);
            load.addTable(table);
        });
        if (anythingSince != null) {
            require(Set.of(Watches.ANYTHING), anythingSince, load, watchList);
            load.addAnything();
        }
        if (doubt != null) {
            load.inherit(doubt);
        }
    }

    private static void require(Set<String> names, long readAt, ReadSet load, WatchList watchList) {
        if (!names.isEmpty()) {
            watchList.declare(names, false);
            load.requireWatched(watchList.since(names), readAt);
        }
    }

    private record Held(Plan query, Read read, long readAt) {}
}
