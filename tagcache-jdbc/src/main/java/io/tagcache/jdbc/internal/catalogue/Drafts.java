package io.tagcache.jdbc.internal.catalogue;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers what a database's reader finds, and makes the catalogue of it. */
final class Drafts {

    /** The journal's triggers change nothing that a query of the application reads. */
    private static final String OWN_TRIGGERS = "tagcache_";

    private static final int TIMEOUT_SECONDS = 120;

    private final Connection connection;
    private final Map<String, TableDraft> tables = new HashMap<>();
    private final Map<String, Set<Routine>> routines = new HashMap<>();
    private final Set<String> warnings = new TreeSet<>();

    Drafts(Connection connection) {
        this.connection = connection;
    }

    /** Handles one row of a query. */
    interface RowHandler {
        void handle(ResultSet row) throws SQLException;
    }

    void query(String sql, RowHandler handler) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            int usual = statement.getQueryTimeout();
            statement.setQueryTimeout(TIMEOUT_SECONDS);
            try (ResultSet rows = statement.executeQuery(sql)) {
                while (rows.next()) {
                    handler.handle(rows);
                }
            } finally {
                // H2 keeps a statement's timeout for its connection.
                statement.setQueryTimeout(usual);
            }
        }
    }

    static String lower(@Nullable String name) {
        return name == null ? "" : name.toLowerCase(Locale.ROOT);
    }

    TableDraft table(String name) {
        return tables.computeIfAbsent(lower(name), TableDraft::new);
    }

    void routine(String name, Routine routine) {
        routines.computeIfAbsent(lower(name), key -> new HashSet<>()).add(routine);
    }

    void trigger(String table, String name, Table.Trigger trigger) {
        if (!lower(name).startsWith(OWN_TRIGGERS)) {
            table(table).triggers.add(trigger);
        }
    }

    /** Adds one column of a foreign key. */
    void foreignKey(
            Table.Location child, String column, Table.Location parent, String parentColumn, ForeignKeyRules rules) {
        String childName = lower(child.name());
        table(parent.name())
                .cascades
                .add(new Table.Cascade(childName, lower(parentColumn), rules.onUpdate(), rules.onDelete()));
        if (rules.binding()) {
            table(childName)
                    .references
                    .computeIfAbsent(
                            new Table.Reference(lower(column), lower(parent.name()), lower(parentColumn)),
                            key -> new HashMap<>())
                    .put(child, parent);
        }
    }

    /**
     * What a foreign key does.
     *
     * @param onUpdate whether an update of the parent changes the child
     * @param onDelete whether a delete of the parent changes the child
     * @param binding whether it has one column, and every row is sure to meet it
     */
    record ForeignKeyRules(boolean onUpdate, boolean onDelete, boolean binding) {

        /** Takes a rule as the information schema names it, or null for one that is hidden. */
        static boolean changesChild(@Nullable String rule) {
            return !"NO ACTION".equals(rule) && !"RESTRICT".equals(rule);
        }
    }

    /** Adds a warning about some tables, if there are any. The text has a {@code %s} for their names. */
    void warn(String text, Set<String> names) {
        if (!names.isEmpty()) {
            String first = names.stream().sorted().limit(5).collect(Collectors.joining(", "));
            warnings.add(text.formatted(names.size() > 5 ? first + " and others" : first));
        }
    }

    Catalogue finish(Dialect dialect, boolean backslashEscapes) {
        for (TableDraft draft : tables.values()) {
            draft.roots.stream().map(tables::get).filter(Objects::nonNull).forEach(root -> root.adopt(draft));
        }
        Map<String, Table> finished = new HashMap<>();
        tables.forEach((name, draft) -> {
            if (!draft.locations.isEmpty()) {
                finished.put(name, draft.finish(tables));
            }
        });
        return new Catalogue(
                dialect,
                backslashEscapes,
                Collections.unmodifiableMap(finished),
                Collections.unmodifiableMap(routines),
                List.copyOf(warnings));
    }
}
