package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tags of reads and changes. Whenever a change can alter a read's result, their tags meet, provided that the read's
 * watches were declared before it ran. Users name these tags and other nodes evict them, so they are part of the stored
 * format.
 */
public final class Tags {

    /** Every entry with a derived tag has this one, and a write that is not understood evicts it. */
    public static final String ALL = "sql";

    /** A read that is not understood has this tag, and every write evicts it. */
    public static final String ANY_WRITE = "sql:*";

    /** No entry has this tag. Its eviction tells every node to read its databases' catalogues again. */
    public static final String SCHEMA = "sql-schema";

    static final String PREFIX = "sql:";

    /** After a table's tag: for any change to it. */
    private static final String ANY_ROW = ":rows";

    /** For an update or delete of a row that users cannot name. Only the row tags that users name are carried with it. */
    private static final String UNNAMED_ROW = ":*";

    /** For a new row whose key is not known. */
    private static final String NEW_ROW = ":new";

    private static final Pattern KEY = Pattern.compile("(?!rows$|new$)[^=/;*~]+");

    private static final Pattern VALUE = Pattern.compile("=[^&]*");

    private Tags() {}

    /** Returns the tags of what a query has read so far. */
    public static Set<String> tagsOf(Read read) {
        Set<String> tags = new LinkedHashSet<>();
        if (read.readsAnything) {
            tags.addAll(ofAnything());
            return tags;
        }
        read.scanned.forEach(table -> tags.addAll(ofTable(table)));
        for (RowsRead rows : read.rows) {
            rows.report(read.progress(), (watch, picked, mayGainRows) -> {
                tags.add(ALL);
                tags.add(PREFIX + watch.table());
                picked.forEach(tokens -> tags.add(watch.tag(tokens)));
                if (watch.key() == Watch.KeyKind.NONE) {
                    tags.add(watch.tagOfUnknown());
                } else if (mayGainRows) {
                    tags.add(PREFIX + watch.table() + NEW_ROW);
                }
            });
        }
        return tags;
    }

    /** Returns the tags to evict for a committed change; none if nobody watches its table. */
    public static Set<String> tagsOf(RowChange change, Watches watches) {
        return tagsOf(change, watches, new NewRows());
    }

    /**
     * Returns the tags to evict for one change of a commit, whose other changes are evicted with it.
     *
     * @param beside the rows that the same commit has inserted
     */
    public static Set<String> tagsOf(RowChange change, Watches watches, NewRows beside) {
        String table = change.table();
        if (!watches.watchesTable(table) || (change.changed != null && change.changed.isEmpty())) {
            return Set.of();
        } else if (change.isWholeTable() || !watches.areKnown()) {
            return new LinkedHashSet<>(evictingTable(table));
        }
        Set<String> tags = new LinkedHashSet<>();
        if (watches.watchAnything()) {
            tags.add(ANY_WRITE);
        }
        if (!watches.on(table).isEmpty()) {
            tags.add(PREFIX + table + ANY_ROW);
            addKeyTags(change, tags);
        }
        for (Watch watch : watches.on(table)) {
            boolean spared = change.before == null && change.after != null && watch.spares(change.after, beside);
            if (!spared
                    && watch.concernsAny(change.changed)
                    && !(addTag(watch, change, change.before, tags) && addTag(watch, change, change.after, tags))) {
                return new LinkedHashSet<>(evictingTable(table));
            }
        }
        return tags;
    }

    private static void addKeyTags(RowChange change, Set<String> tags) {
        String table = PREFIX + change.table();
        for (Row row : Arrays.asList(change.before, change.after)) {
            if (row != null && row.key() != null) {
                tags.add(table + ':' + String.join(",", row.key()));
            }
        }
        if (change.key != Watch.KeyKind.PLAIN || (change.before != null && change.before.key() == null)) {
            tags.add(table + UNNAMED_ROW);
        }
        if (change.after != null && change.after.key() == null) {
            tags.add(table + NEW_ROW);
        }
    }

    /** Adds a watch's tag for one image of a row. It returns false if only the table's tag would reach its readers. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean addTag(Watch watch, RowChange change, @Nullable Row row, Set<String> tags) {
        if (row == null) {
            return true;
        } else if (watch.key() != Watch.KeyKind.NONE) {
            if (row.key() != null) {
                tags.add(watch.tag(row.key()));
            }
            return row.key() != null ? watch.key() == change.key : row != change.before;
        }
        List<String> tokens = new ArrayList<>(watch.anchor().size());
        for (String column : watch.anchor()) {
            Object token = row.token(column);
            if (token == Value.Special.NULL) {
                // Null is equal to nothing, so no reader of this watch has the row.
                return true;
            } else if (token instanceof String known) {
                tokens.add(known);
            }
        }
        tags.add(tokens.size() == watch.anchor().size() ? watch.tag(tokens) : watch.tagOfUnknown());
        return true;
    }

    /** Returns the tags of an entry that may have read any row of a table. Any watch of the table will do for them. */
    public static List<String> ofTable(String name) {
        return List.of(ALL, PREFIX + name, PREFIX + name + ANY_ROW);
    }

    /** Returns the tags of an entry that may have read anything. It needs the watch {@link Watches#ANYTHING}. */
    public static List<String> ofAnything() {
        return List.of(ALL, ANY_WRITE);
    }

    /** Returns tags whose eviction covers any change to a table, whatever is watched. */
    public static List<String> evictingTable(String name) {
        return List.of(PREFIX + name, ANY_WRITE);
    }

    /** Returns the tags of which one is evicted whenever the row with this key changes, in a table that is watched. */
    static List<String> ofRow(String table, List<String> key) {
        return List.of(ALL, PREFIX + table, PREFIX + table + UNNAMED_ROW, PREFIX + table + ':' + String.join(",", key));
    }

    /** Returns the tags that reach the entries of version 0.2, whose nodes declare no watches. */
    public static List<String> forReleasedNodes(RowChange change) {
        String table = PREFIX + change.table();
        Set<String> tags = new LinkedHashSet<>(evictingTable(change.table()));
        addKeyTags(change, tags);
        if (change.isWholeTable() || change.before == null) {
            tags.add(table + NEW_ROW);
        }
        return List.copyOf(tags);
    }

    /** Returns the tags that an entry must have as well, if a user names this one, in any case. */
    public static List<String> carriedWith(String named) {
        String tag = named.toLowerCase(Locale.ROOT);
        String table = tableOf(tag);
        if (table == null) {
            return tag.equals(ANY_WRITE) ? List.of(ALL) : List.of();
        }
        return keyOf(tag, table) == null
                ? ofTable(table)
                : List.of(tag, ALL, PREFIX + table, PREFIX + table + UNNAMED_ROW, PREFIX + table + NEW_ROW);
    }

    /** Returns the watches to declare for an entry on which a user names this tag. */
    public static List<String> watchesOf(String named) {
        String table = tableOf(named);
        return table != null
                ? List.of(Watches.ofTable(table))
                : named.equalsIgnoreCase(ANY_WRITE) ? List.of(Watches.ANYTHING) : List.of();
    }

    /**
     * Returns the tags that must be evicted as well, if a user evicts this one.
     *
     * @param watches those at the time of the eviction
     */
    public static List<String> evictedWith(String named, Watches watches) {
        String tag = named.toLowerCase(Locale.ROOT);
        String table = tableOf(tag);
        if (table == null) {
            return tag.equals(ALL) ? List.of(SCHEMA) : List.of();
        }
        String key = keyOf(tag, table);
        if (key == null) {
            return forReleasedNodes(RowChange.ofTable(table));
        }
        Row row = new Row(List.of(key), Map.of());
        Set<String> tags = new LinkedHashSet<>(List.of(tag, ANY_WRITE));
        tags.addAll(tagsOf(new RowChange(table, Watch.KeyKind.PLAIN, row, row, null), watches));
        return List.copyOf(tags);
    }

    /** Returns the table that a tag is about, in lower case, or null. */
    public static @Nullable String tableOf(String tag) {
        if (!tag.regionMatches(true, 0, PREFIX, 0, PREFIX.length()) || tag.equalsIgnoreCase(ANY_WRITE)) {
            return null;
        }
        int end = tag.indexOf(':', PREFIX.length());
        return tag.substring(PREFIX.length(), end < 0 ? tag.length() : end).toLowerCase(Locale.ROOT);
    }

    private static @Nullable String keyOf(String tag, String table) {
        String rest = tag.substring(Math.min(tag.length(), PREFIX.length() + table.length() + 1));
        return KEY.matcher(rest).matches() ? rest : null;
    }

    /** Returns a tag with {@code ?} in place of its keys and digests, by which evictions can be counted. */
    public static String shapeOf(String tag) {
        int start = tag.startsWith(PREFIX) ? tag.indexOf(':', PREFIX.length()) + 1 : 0;
        if (start == 0) {
            return tag;
        }
        int end = start;
        while (end < tag.length() && tag.charAt(end) != '/' && tag.charAt(end) != ';') {
            end++;
        }
        String selector = tag.substring(start, end);
        if (selector.equals("rows") || selector.equals("new") || selector.equals("*")) {
            return tag;
        }
        return tag.substring(0, start)
                + (selector.contains("=") ? VALUE.matcher(selector).replaceAll("=?") : "?")
                + tag.substring(end);
    }
}
