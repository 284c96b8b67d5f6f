package io.tagcache.jdbc.internal.schema;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tables and functions of one database, by their names in lower case.
 *
 * <p>A name stands for all the tables that have it, in any schema. So nothing depends on a connection's search path or on
 * how the database folds case, and what is said of a name is safe for whichever table a statement means.
 */
public final class Catalogue {

    private static final Set<String> SYSTEM_SCHEMAS =
            Set.of("information_schema", "pg_catalog", "pg_toast", "mysql", "performance_schema", "sys");
    private static final Set<String> TABLE_TYPES = Set.of("TABLE", "BASE TABLE", "PARTITIONED TABLE");
    private static final Pattern OTHER_OBJECTS = Pattern.compile(".*(INDEX|SEQUENCE|TYPE)");

    private final Map<String, List<Location>> locations = new HashMap<>();
    private final Set<String> views = new HashSet<>();
    private final Map<String, Set<Trait>> traits = new HashMap<>();
    private final Map<String, Table> described = new ConcurrentHashMap<>();

    /** Reads the names. The details of a table are read when they are first needed. */
    public Catalogue(Connection connection) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        try (ResultSet rows = database.getTables(null, null, "%", null)) {
            while (rows.next()) {
                Location location = Location.in(rows);
                String type = rows.getString("TABLE_TYPE");
                if (type == null
                        || location.isSystem()
                        || OTHER_OBJECTS.matcher(type).matches()) {
                    continue;
                }
                if (TABLE_TYPES.contains(type)) {
                    locations
                            .computeIfAbsent(lower(location.name), name -> new ArrayList<>())
                            .add(location);
                } else {
                    views.add(lower(location.name));
                }
            }
        }
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(Trait.queryFor(database.getDatabaseProductName()))) {
            while (rows.next()) {
                traits.computeIfAbsent(lower(rows.getString(1)), name -> EnumSet.noneOf(Trait.class))
                        .add(Trait.valueOf(rows.getString(2).strip()));
            }
        }
    }

    public boolean has(String name, Trait trait) {
        return traits.getOrDefault(name, Set.of()).contains(trait);
    }

    /** Returns whether the name is that of a table, a view or anything else with rows. */
    public boolean knows(String name) {
        return locations.containsKey(name) || views.contains(name);
    }

    /** Returns whether the name's rows change only through statements that name it, and through foreign keys. */
    public boolean isPlainTable(String name) {
        return locations.containsKey(name) && !views.contains(name) && !has(name, Trait.LINKED);
    }

    /** Returns a table if its details have been read. */
    public @Nullable Table described(String name) {
        return described.get(name);
    }

    /** Reads the details of a {@linkplain #isPlainTable plain table}. */
    public Table describe(String name, Connection connection) throws SQLException {
        List<Location> copies = Objects.requireNonNull(locations.get(name));
        Details details = new Details(connection.getMetaData());
        // With a schema for each tenant, one question about all of them saves thousands.
        for (Location scope : copies.size() == 1
                ? copies
                : copies.stream()
                        .map(copy -> new Location(null, null, copy.name))
                        .distinct()
                        .toList()) {
            details.read(scope);
        }
        List<SortedMap<String, KeyType>> keys =
                copies.stream().map(details::keyOf).distinct().toList();
        Table table = new Table(keys.size() == 1 ? keys.get(0) : new TreeMap<>(), List.copyOf(details.cascades));
        described.put(name, table);
        return table;
    }

    private static String lower(@Nullable String name) {
        return name == null ? "" : name.toLowerCase(Locale.ROOT);
    }

    /** Where one table is. Drivers differ on whether each kind of result names the catalogue above a schema. */
    private record Location(
            @Nullable String catalog, @Nullable String schema, String name) {

        static Location in(ResultSet row) throws SQLException {
            String schema = row.getString("TABLE_SCHEM");
            return new Location(
                    schema == null ? row.getString("TABLE_CAT") : null, schema, row.getString("TABLE_NAME"));
        }

        boolean isSystem() {
            return SYSTEM_SCHEMAS.contains(lower(schema == null ? catalog : schema));
        }
    }

    /** The keys, columns and cascades of the tables of one name. */
    private static final class Details {

        final Set<Table.Cascade> cascades = new HashSet<>();
        private final DatabaseMetaData database;
        private final Map<Location, List<String>> keyColumns = new HashMap<>();
        private final Map<Location, Map<String, @Nullable KeyType>> types = new HashMap<>();

        Details(DatabaseMetaData database) {
            this.database = database;
        }

        void read(Location scope) throws SQLException {
            try (ResultSet rows = database.getPrimaryKeys(scope.catalog, scope.schema, scope.name)) {
                while (rows.next()) {
                    keyColumns
                            .computeIfAbsent(Location.in(rows), table -> new ArrayList<>())
                            .add(lower(rows.getString("COLUMN_NAME")));
                }
            }
            try (ResultSet rows = database.getColumns(scope.catalog, pattern(scope.schema), pattern(scope.name), "%")) {
                while (rows.next()) {
                    readColumn(rows);
                }
            }
            try (ResultSet rows = database.getExportedKeys(scope.catalog, scope.schema, scope.name)) {
                while (rows.next()) {
                    cascades.add(new Table.Cascade(
                            lower(rows.getString("FKTABLE_NAME")),
                            lower(rows.getString("PKCOLUMN_NAME")),
                            changesChild(rows.getInt("UPDATE_RULE")),
                            changesChild(rows.getInt("DELETE_RULE"))));
                }
            }
        }

        /** Makes a name into a pattern that matches at least that name. */
        private static @Nullable String pattern(@Nullable String name) {
            return name == null ? null : name.replace('\\', '_');
        }

        /** A computed column changes though no statement sets it, and a name in two cases may mean either column. */
        private void readColumn(ResultSet row) throws SQLException {
            Map<String, @Nullable KeyType> columns = types.computeIfAbsent(Location.in(row), table -> new HashMap<>());
            String name = lower(row.getString("COLUMN_NAME"));
            KeyType type = KeyType.of(row.getInt("DATA_TYPE"), row.getString("TYPE_NAME"), row.getInt("COLUMN_SIZE"));
            boolean computed = "YES".equals(row.getString("IS_GENERATEDCOLUMN"))
                    && !"YES".equals(row.getString("IS_AUTOINCREMENT"));
            columns.put(name, computed || columns.containsKey(name) ? null : type);
        }

        private static boolean changesChild(int rule) {
            return rule != DatabaseMetaData.importedKeyNoAction && rule != DatabaseMetaData.importedKeyRestrict;
        }

        SortedMap<String, KeyType> keyOf(Location table) {
            SortedMap<String, KeyType> key = new TreeMap<>();
            Map<String, @Nullable KeyType> columns = types.get(table);
            for (String column : keyColumns.getOrDefault(table, List.of())) {
                KeyType type = columns == null ? null : columns.get(column);
                if (type == null) {
                    return new TreeMap<>();
                }
                key.put(column, type);
            }
            return key;
        }
    }
}
