package io.tagcache.jdbc.internal.catalogue;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads H2's catalogue. Its triggers and functions are Java, so nothing is known of what they do. */
final class H2Reader {

    private static final String OWN = " lower(table_schema) not in ('information_schema', 'pg_catalog')";

    private static final String COLUMNS = """
            select table_name, column_name, data_type, is_nullable, is_identity,
                is_generated <> 'NEVER' or column_on_update is not null or domain_name is not null or default_on_null,
                column_default, character_maximum_length, numeric_scale, collation_name
            from information_schema.columns where %s order by ordinal_position""";

    private final Drafts drafts;
    private final Map<List<String>, Key> keys = new HashMap<>();

    H2Reader(Drafts drafts) {
        this.drafts = drafts;
    }

    Catalogue read() throws SQLException {
        drafts.query(
                "select table_schema, table_name, table_type, storage_type from information_schema.tables where" + OWN,
                this::table);
        drafts.query("select table_name, view_definition from information_schema.views where" + OWN, row -> {
            TableDraft view = drafts.table(row.getString(1));
            view.mark(Table.Trait.HIDDEN_DEFINITION, row.getString(2) == null);
            view.definitions.add(Objects.requireNonNullElse(row.getString(2), ""));
        });
        drafts.query(COLUMNS.formatted(OWN), this::column);
        readKeys();
        drafts.query(
                "select event_object_table, trigger_name, event_manipulation from information_schema.triggers",
                this::trigger);
        drafts.query(
                "select routine_name, is_deterministic from information_schema.routines",
                row -> drafts.routine(
                        row.getString(1),
                        new Routine(
                                Routine.Origin.USER,
                                "YES".equals(row.getString(2)) ? Routine.Promise.READS : Routine.Promise.NONE,
                                null,
                                true)));
        return drafts.finish(Dialect.H2, false);
    }

    private void table(ResultSet row) throws SQLException {
        Table.Kind kind = switch (row.getString(3)) {
            case "VIEW" -> Table.Kind.VIEW;
            case "GLOBAL TEMPORARY", "LOCAL TEMPORARY" -> Table.Kind.TEMPORARY;
            case "BASE TABLE" ->
                "MEMORY".equals(row.getString(4)) || "CACHED".equals(row.getString(4))
                        ? Table.Kind.TABLE
                        : Table.Kind.FOREIGN;
            default -> Table.Kind.ENTANGLED;
        };
        drafts.table(row.getString(2)).at(new Table.Location(row.getString(1), row.getString(2)), kind);
    }

    private void column(ResultSet row) throws SQLException {
        boolean collated = row.getString(10) != null && !row.getString(10).equalsIgnoreCase("off");
        ValueType type = switch (Drafts.lower(row.getString(3))) {
            case "tinyint", "smallint", "integer", "bigint" -> ValueType.INTEGER;
            case "numeric" -> row.getInt(9) == 0 ? ValueType.INTEGER : ValueType.DECIMAL;
            case "uuid" -> ValueType.UUID;
            case "binary" -> row.getLong(8) == 16 ? ValueType.SIXTEEN_BYTES : ValueType.OTHER;
            case "boolean" -> ValueType.BOOLEAN;
            case "character", "character varying" -> collated ? ValueType.OTHER_TEXT : ValueType.TEXT;
            case "varchar_ignorecase", "enum" -> collated ? ValueType.OTHER_TEXT : ValueType.FOLDED_TEXT;
            case "date", "time", "timestamp", "timestamp with time zone" -> ValueType.TEMPORAL;
            default -> ValueType.OTHER;
        };
        Column.Filling filling =
                row.getString(3).equalsIgnoreCase("enum") ? Column.Filling.ENUM : Column.Filling.DEFAULT;
        Column column = new Column(
                Drafts.lower(row.getString(2)),
                row.getString(2),
                type,
                row.getString(4).equals("YES"),
                row.getString(5).equals("YES")
                        ? Column.Filling.COUNTER
                        : row.getBoolean(6) ? Column.Filling.COMPUTED : filling,
                row.getString(7),
                Long.MIN_VALUE,
                type.isText() && row.getLong(8) > 0 ? row.getLong(8) : Long.MAX_VALUE);
        drafts.table(row.getString(1)).column(column, 1);
    }

    private void readKeys() throws SQLException {
        drafts.query(
                "select constraint_schema, constraint_name, table_schema, table_name, constraint_type, enforced"
                        + " from information_schema.table_constraints",
                row -> keys.put(
                        List.of(row.getString(1), row.getString(2)),
                        new Key(
                                new Table.Location(row.getString(3), row.getString(4)),
                                row.getString(5),
                                row.getString(6).equals("YES"),
                                new ArrayList<>())));
        drafts.query(
                "select constraint_schema, constraint_name, column_name from information_schema.key_column_usage",
                row -> {
                    Key key = keyAt(row, 1);
                    if (key != null) {
                        key.columns.add(row.getString(3));
                    }
                });
        for (Key key : keys.values()) {
            if (key.type.equals("PRIMARY KEY") || key.type.equals("UNIQUE")) {
                drafts.table(key.table.name()).unique(key.table, key.columns, key.type.equals("PRIMARY KEY"));
            }
        }
        drafts.query(
                "select table_name from information_schema.indexes where index_type_name like 'UNIQUE%' and not is_generated",
                row -> drafts.table(row.getString(1)).traits.add(Table.Trait.OTHER_UNIQUES));
        drafts.query(
                "select constraint_schema, constraint_name, unique_constraint_schema, unique_constraint_name, update_rule,"
                        + " delete_rule from information_schema.referential_constraints",
                this::foreignKey);
    }

    private @Nullable Key keyAt(ResultSet row, int position) throws SQLException {
        return keys.get(List.of(row.getString(position), row.getString(position + 1)));
    }

    private void foreignKey(ResultSet row) throws SQLException {
        Key child = keyAt(row, 1);
        Key parent = keyAt(row, 3);
        if (child == null || parent == null || child.columns.isEmpty()) {
            throw new SQLTransientException("The schema changed while it was read");
        }
        Drafts.ForeignKeyRules rules = new Drafts.ForeignKeyRules(
                Drafts.ForeignKeyRules.changesChild(row.getString(5)),
                Drafts.ForeignKeyRules.changesChild(row.getString(6)),
                child.enforced && child.columns.size() == 1);
        parent.columns.forEach(
                column -> drafts.foreignKey(child.table, child.columns.get(0), parent.table, column, rules));
    }

    private void trigger(ResultSet row) throws SQLException {
        for (Table.Event event : Table.Event.values()) {
            if (event.name().equals(row.getString(3))) {
                drafts.trigger(row.getString(1), row.getString(2), new Table.Trigger(event, true, null));
            }
        }
        if (row.getString(3).equals("SELECT")) {
            // Such a trigger fills its table when the table is read.
            TableDraft table = drafts.table(row.getString(1));
            List.copyOf(table.locations).forEach(location -> table.at(location, Table.Kind.FOREIGN));
        }
    }

    private record Key(Table.Location table, String type, boolean enforced, List<String> columns) {}
}
