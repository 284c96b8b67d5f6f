package io.tagcache.jdbc.internal.tags;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The text of derived tags. Users name it and other nodes evict it, so it is part of the stored format. */
public final class SqlTags {

    /** Every entry with a derived tag has this one, and a write that is not understood evicts it. */
    public static final String ALL = "sql";

    /** A read that is not understood has this tag, and every write evicts it. */
    static final String ANY_WRITE = "sql:*";

    /** No entry has this tag. Its eviction tells every node to read its databases' metadata again. */
    static final String SCHEMA = "sql-schema";

    private static final String PREFIX = "sql:";

    private SqlTags() {}

    /** Returns the tags that an entry must have as well, if a user names this one, in any case. */
    static List<String> carriedWith(String written) {
        String tag = written.toLowerCase(Locale.ROOT);
        OfTable table = tableOf(tag);
        if (table == null) {
            return tag.equals(ANY_WRITE) ? List.of(ALL) : List.of();
        }
        return tag.equals(table.anyChange) ? List.of(tag, ALL) : List.of(tag, ALL, table.allRows, table.newRows);
    }

    /** Returns the tags that must be evicted as well, if a user evicts this one. */
    static List<String> evictedWith(String written) {
        String tag = written.toLowerCase(Locale.ROOT);
        OfTable table = tableOf(tag);
        if (table == null) {
            return tag.equals(ALL) ? List.of(SCHEMA) : List.of();
        }
        return List.of(tag, ANY_WRITE, tag.equals(table.anyChange) ? table.allRows : table.anyChange);
    }

    private static @Nullable OfTable tableOf(String tag) {
        if (!tag.startsWith(PREFIX) || tag.equals(ANY_WRITE)) {
            return null;
        }
        int end = tag.indexOf(':', PREFIX.length());
        return new OfTable(tag.substring(PREFIX.length(), end < 0 ? tag.length() : end));
    }

    /**
     * The tags of one table.
     *
     * @param anyChange on reads that are not by key; every write to the table evicts it
     * @param allRows on reads by key; updates and deletes that are not by key evict it
     * @param newRows on reads by key that may have missed a row; inserts evict it
     */
    record OfTable(String name, String anyChange, String allRows, String newRows) {

        OfTable(String name) {
            this(name, PREFIX + name, PREFIX + name + ":*", PREFIX + name + ":new");
        }

        String row(String key) {
            return anyChange + ':' + key;
        }
    }
}
