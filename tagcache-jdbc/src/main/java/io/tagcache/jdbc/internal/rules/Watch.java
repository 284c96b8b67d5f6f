package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.catalogue.ValueType;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One way in which readers depend on a table: the columns that pick their rows, and those whose changes matter to them.
 * Readers carry its tags, and writers evict them, so this record is where the two agree.
 *
 * <p>Its name is {@code table:selector[/columns][;spared]}. The selector is {@code rows}, {@code key}, {@code textkey}, or columns as in
 * {@code a=&b=}. The columns are those that matter, or after a {@code -} those that do not; without them, all matter.
 *
 * @param table the table's name
 * @param key the kind of primary key that picks the rows, if one does
 * @param anchor the columns that pick them otherwise, by name; with none, every row counts
 * @param columns the columns that matter, or those that do not
 * @param excluding whether {@code columns} are those that do not matter
 * @param spared the inserts that do not matter: {@link #EVERY_INSERT}, or as {@code column>parent} those of rows whose
 *     parent is inserted with them
 */
record Watch(
        String table, KeyKind key, List<String> anchor, List<String> columns, boolean excluding, List<String> spared) {

    static final String EVERY_INSERT = "old";

    /** The names of columns that can stand in a tag. */
    static final Pattern PLAIN_NAME = Pattern.compile("(?U)[\\w$]{1,64}");

    private static final int LONGEST_COLUMNS = 160;

    /** The kinds of primary key. */
    enum KeyKind {
        NONE,
        /** Numbers and UUIDs, which users can name in tags. */
        PLAIN,
        TEXT;

        static KeyKind of(Table table) {
            KeyKind kind = table.key().isEmpty() ? NONE : PLAIN;
            for (Column column : table.key()) {
                if (column.type().isText() || column.type() == ValueType.BOOLEAN) {
                    kind = TEXT;
                }
            }
            return kind;
        }
    }

    /** Returns the watch of a reader that any change to a table concerns. */
    static Watch ofTable(String table) {
        return new Watch(table, KeyKind.NONE, List.of(), List.of(), true, List.of());
    }

    /** Returns the watch of a reader to which some columns matter; null stands for all. */
    static Watch of(Table table, boolean byKey, List<String> anchor, @Nullable Set<String> used) {
        KeyKind key = byKey ? KeyKind.of(table) : KeyKind.NONE;
        if (used == null) {
            return new Watch(table.name(), key, anchor, List.of(), true, List.of());
        }
        Set<String> matter = new TreeSet<>(used);
        if (byKey) {
            table.key().forEach(column -> matter.add(column.name()));
        }
        Set<String> others = new TreeSet<>(table.columns().keySet());
        others.removeAll(matter);
        anchor.forEach(matter::remove);
        anchor.forEach(others::remove);
        boolean excluding = others.isEmpty() || others.size() < matter.size() / 2;
        List<String> named = List.copyOf(excluding ? others : matter);
        boolean fits = String.join(",", named).length() <= LONGEST_COLUMNS
                && named.stream().allMatch(PLAIN_NAME.asMatchPredicate());
        return new Watch(table.name(), key, anchor, fits ? named : List.of(), excluding || !fits, List.of());
    }

    /** Reads a name. What it does not understand, as a later version's, gives null. */
    static @Nullable Watch parse(String full) {
        int colon = full.lastIndexOf(':');
        int semicolon = full.indexOf(';', colon);
        String name = semicolon < 0 ? full : full.substring(0, semicolon);
        int slash = name.indexOf('/', colon);
        String selector = name.substring(colon + 1, slash < 0 ? name.length() : slash);
        String columns = slash < 0 ? "-" : name.substring(slash + 1);
        KeyKind key = selector.equals("key") ? KeyKind.PLAIN : selector.equals("textkey") ? KeyKind.TEXT : KeyKind.NONE;
        if (colon < 0 || (key == KeyKind.NONE && !selector.equals("rows") && !selector.endsWith("="))) {
            return null;
        }
        return new Watch(
                name.substring(0, colon),
                key,
                selector.endsWith("=") ? parts(selector, "=&?") : List.of(),
                parts(columns, "[-,]"),
                columns.startsWith("-"),
                parts(full.substring(name.length()), "[;,]"));
    }

    private static List<String> parts(String text, String separator) {
        return Stream.of(text.split(separator)).filter(part -> !part.isEmpty()).toList();
    }

    String name() {
        String selector = switch (key) {
            case PLAIN -> "key";
            case TEXT -> "textkey";
            case NONE -> selector(Collections.nCopies(anchor.size(), ""));
        };
        return table + ':' + selector + suffix();
    }

    /** Returns the tag of the rows with these tokens in the columns of the key or the anchor. */
    String tag(List<String> tokens) {
        return Tags.PREFIX
                + table
                + ':'
                + (key == KeyKind.NONE ? selector(tokens) : String.join(",", tokens))
                + suffix();
    }

    /** Returns the tag of the rows whose values in the anchor's columns are not known. */
    String tagOfUnknown() {
        return tag(Collections.nCopies(anchor.size(), ValueType.DOUBTFUL));
    }

    private String selector(List<String> tokens) {
        StringJoiner selector = new StringJoiner("&").setEmptyValue("rows");
        for (int i = 0; i < anchor.size(); i++) {
            selector.add(anchor.get(i) + '=' + tokens.get(i));
        }
        return selector.toString();
    }

    private String suffix() {
        return (coversAllColumns() ? "" : (excluding ? "/-" : "/") + String.join(",", columns))
                + (spared.isEmpty() ? "" : ";" + String.join(",", spared));
    }

    Watch sparing(List<String> inserts) {
        return new Watch(table, key, anchor, columns, excluding, inserts);
    }

    /** Returns whether the insert of a row cannot change what its readers have read. */
    boolean spares(Row inserted, NewRows beside) {
        for (String each : spared) {
            int arrow = each.indexOf('>');
            if (arrow < 0
                    ? each.equals(EVERY_INSERT)
                    : beside.contains(each.substring(arrow + 1), inserted.token(each.substring(0, arrow)))) {
                return true;
            }
        }
        return false;
    }

    boolean coversAllColumns() {
        return excluding && columns.isEmpty();
    }

    boolean concerns(String column) {
        return anchor.contains(column) || columns.contains(column) != excluding;
    }

    /** Takes the columns that an update changes, or null if a row may change in any way, come or go. */
    boolean concernsAny(@Nullable Set<String> changed) {
        return changed == null || changed.stream().anyMatch(this::concerns);
    }
}
