package io.tagcache.jdbc.internal.catalogue;

import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads the catalogue of MySQL or MariaDB, which shows a user only what it has rights on. Each query reads one table of
 * the information schema, since these servers join them row by row.
 */
final class MysqlReader {

    private static final String OWN = " not in ('information_schema', 'mysql', 'performance_schema', 'sys')";

    private static final String COLUMNS = """
            select table_name, column_name, data_type, column_type, collation_name, is_nullable, extra, column_default,
                character_maximum_length, numeric_precision, numeric_scale, count(*)
            from information_schema.columns where table_schema %s
            group by 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, cast(column_default as binary) order by min(ordinal_position)""";

    private static final Set<String> LOCAL_ENGINES =
            Set.of("innodb", "rocksdb", "myisam", "aria", "memory", "csv", "archive");

    private static final Set<String> TRANSACTIONAL_ENGINES = Set.of("innodb", "rocksdb");
    private static final Map<String, Integer> INTEGER_BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

    /** The collations under which ASCII text is equal only if its letters and digits are, in either case. */
    private static final Pattern PLAIN_COLLATION = Pattern.compile(
            "(utf8|utf8mb3|utf8mb4|latin1|ascii)(_(general|unicode|520|0900|uca1400|nopad|ai|as|ci|cs|bin))+|latin1_swedish_ci");

    private final Drafts drafts;
    private final Grants grants = new Grants();
    private final Set<String> hiddenTriggers = new HashSet<>();
    private final Set<String> hiddenChildren = new HashSet<>();
    private final Set<String> hiddenRules = new HashSet<>();
    private final Set<String> hiddenViews = new HashSet<>();
    private boolean backslashEscapes;

    MysqlReader(Drafts drafts) {
        this.drafts = drafts;
    }

    Catalogue read() throws SQLException {
        drafts.query(
                "select @@sql_mode", row -> backslashEscapes = !row.getString(1).contains("NO_BACKSLASH_ESCAPES"));
        drafts.query("show grants", row -> grants.add(row.getString(1)));
        drafts.query(
                "select table_schema, table_name, table_type, engine from information_schema.tables where table_schema"
                        + OWN,
                this::table);
        drafts.query(
                "select table_name, view_definition from information_schema.views where table_schema" + OWN,
                this::view);
        drafts.query(COLUMNS.formatted(OWN), this::column);
        readUniques();
        readForeignKeys();
        drafts.query(
                "select event_object_table, trigger_name, event_manipulation, action_timing, action_statement"
                        + " from information_schema.triggers where event_object_schema" + OWN,
                this::trigger);
        drafts.query(
                "select routine_name, sql_data_access, routine_definition from information_schema.routines"
                        + " where routine_schema" + OWN,
                this::routine);
        drafts.warn(
                "The database user may not read the triggers of %s, so a write there evicts every value with derived"
                        + " tags. Grant it TRIGGER.",
                hiddenTriggers);
        drafts.warn(
                "The database user may not see every table that could refer to %s, so a delete or a change of key there"
                        + " evicts every value with derived tags. Grant it REFERENCES on the whole database.",
                hiddenChildren);
        drafts.warn(
                "The database user may not see whether the foreign keys of %s cascade, so they are taken to. Grant it"
                        + " REFERENCES.",
                hiddenRules);
        drafts.warn(
                "The database user may not read the queries of the views %s, so any write evicts what reads them. Grant"
                        + " it SHOW VIEW.",
                hiddenViews);
        return drafts.finish(Dialect.MYSQL, backslashEscapes);
    }

    private void table(ResultSet row) throws SQLException {
        Table.Location location = new Table.Location(row.getString(1), row.getString(2));
        String engine = Drafts.lower(row.getString(4));
        Table.Kind kind = switch (row.getString(3)) {
            case "VIEW" -> Table.Kind.VIEW;
            case "TEMPORARY" -> Table.Kind.TEMPORARY;
            case "SEQUENCE" -> Table.Kind.FOREIGN;
            default -> LOCAL_ENGINES.contains(engine) ? Table.Kind.TABLE : Table.Kind.FOREIGN;
        };
        TableDraft table = drafts.table(location.name()).at(location, kind);
        table.mark(Table.Trait.NO_TRANSACTIONS, !engine.isEmpty() && !TRANSACTIONAL_ENGINES.contains(engine));
        if (kind != Table.Kind.TABLE) {
            return;
        }
        boolean writable = Stream.of("INSERT", "UPDATE", "DELETE").anyMatch(right -> grants.allow(right, location));
        if (!grants.allow("TRIGGER", location)) {
            table.traits.add(Table.Trait.HIDDEN_TRIGGERS);
            if (writable) {
                hiddenTriggers.add(location.name());
            }
        }
        if (!grants.coverSchema(location.schema())) {
            table.traits.add(Table.Trait.HIDDEN_CHILDREN);
            if (writable) {
                hiddenChildren.add(location.name());
            }
        }
    }

    private void view(ResultSet row) throws SQLException {
        String definition = row.getString(2);
        if (definition == null || definition.isEmpty()) {
            drafts.table(row.getString(1)).traits.add(Table.Trait.HIDDEN_DEFINITION);
            hiddenViews.add(row.getString(1));
        } else {
            drafts.table(row.getString(1)).definitions.add(definition);
        }
    }

    private void column(ResultSet row) throws SQLException {
        String dataType = Drafts.lower(row.getString(3));
        String declared = Drafts.lower(row.getString(4));
        String extra = Drafts.lower(row.getString(7));
        ValueType type = switch (dataType) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> ValueType.INTEGER;
            case "decimal" -> row.getInt(11) == 0 ? ValueType.INTEGER : ValueType.DECIMAL;
            case "uuid" -> ValueType.UUID;
            case "binary" -> row.getLong(9) == 16 ? ValueType.SIXTEEN_BYTES : ValueType.OTHER;
            case "bit" -> declared.equals("bit(1)") ? ValueType.BOOLEAN : ValueType.OTHER;
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum" ->
                textType(Drafts.lower(row.getString(5)), dataType.equals("enum"));
            case "date", "time", "datetime", "timestamp" -> ValueType.TEMPORAL;
            default -> ValueType.OTHER;
        };
        // Outside strict mode, a value that does not fit is cut to size.
        long most = type.isText()
                ? row.getLong(9) / (dataType.endsWith("text") ? 4 : 1)
                : greatest(dataType, row.getInt(10));
        boolean unsigned = declared.contains("unsigned");
        Column.Filling filling = Column.Filling.DEFAULT;
        if (extra.contains("on update") || extra.contains(" generated") || extra.contains("row ")) {
            filling = Column.Filling.COMPUTED;
        } else if (extra.contains("auto_increment")) {
            filling = Column.Filling.COUNTER;
        } else if (dataType.equals("enum")) {
            filling = Column.Filling.ENUM;
        }
        Column column = new Column(
                Drafts.lower(row.getString(2)),
                row.getString(2),
                type,
                row.getString(6).equals("YES"),
                filling,
                row.getString(8),
                unsigned ? 0 : -most,
                most);
        drafts.table(row.getString(1)).column(column, row.getInt(12));
    }

    private static long greatest(String dataType, int digits) {
        Integer bits = INTEGER_BITS.get(dataType);
        return bits != null
                ? Long.MAX_VALUE >> (64 - bits)
                : digits > 18 ? Long.MAX_VALUE : BigInteger.TEN.pow(digits).longValue() - 1;
    }

    private static ValueType textType(String collation, boolean labels) {
        if (!PLAIN_COLLATION.matcher(collation).matches()) {
            return ValueType.OTHER_TEXT;
        }
        return collation.startsWith("utf8mb4") && collation.endsWith("_bin") && !labels
                ? ValueType.TEXT
                : ValueType.FOLDED_TEXT;
    }

    private void readUniques() throws SQLException {
        Map<Constraint, List<String>> indexes = new HashMap<>();
        Set<Constraint> partial = new HashSet<>();
        drafts.query(
                "select table_schema, table_name, index_name, column_name, sub_part from information_schema.statistics"
                        + " where non_unique = 0 and table_schema" + OWN,
                row -> {
                    Constraint index = Constraint.in(row);
                    indexes.computeIfAbsent(index, key -> new ArrayList<>()).add(Drafts.lower(row.getString(4)));
                    if (row.getString(4) == null || row.getString(5) != null) {
                        partial.add(index);
                    }
                });
        indexes.forEach((index, columns) -> {
            TableDraft table = drafts.table(index.table().name());
            if (partial.contains(index)) {
                table.traits.add(Table.Trait.OTHER_UNIQUES);
            } else {
                table.unique(index.table(), columns, index.name().equals("PRIMARY"));
            }
        });
    }

    /** MariaDB shows a foreign key's columns to a user with any right on the child, but its rules only with more. */
    private void readForeignKeys() throws SQLException {
        Map<Constraint, List<String>> rules = new HashMap<>();
        drafts.query(
                "select constraint_schema, table_name, constraint_name, update_rule, delete_rule"
                        + " from information_schema.referential_constraints where constraint_schema" + OWN,
                row -> rules.put(Constraint.in(row), List.of(row.getString(4), row.getString(5))));
        Map<Constraint, List<Link>> keys = new HashMap<>();
        drafts.query(
                "select table_schema, table_name, constraint_name, column_name, referenced_table_schema,"
                        + " referenced_table_name, referenced_column_name from information_schema.key_column_usage"
                        + " where referenced_table_name is not null and table_schema" + OWN,
                row -> keys.computeIfAbsent(Constraint.in(row), key -> new ArrayList<>())
                        .add(new Link(
                                row.getString(4),
                                new Table.Location(row.getString(5), row.getString(6)),
                                row.getString(7))));
        keys.forEach((key, links) -> {
            List<String> rule = rules.get(key);
            if (rule == null) {
                hiddenRules.add(key.table().name());
            }
            Drafts.ForeignKeyRules does = new Drafts.ForeignKeyRules(
                    rule == null || Drafts.ForeignKeyRules.changesChild(rule.get(0)),
                    rule == null || Drafts.ForeignKeyRules.changesChild(rule.get(1)),
                    links.size() == 1);
            links.forEach(
                    link -> drafts.foreignKey(key.table(), link.column(), link.parent(), link.parentColumn(), does));
        });
    }

    private void trigger(ResultSet row) throws SQLException {
        String body = row.getString(5);
        drafts.trigger(
                row.getString(1),
                row.getString(2),
                new Table.Trigger(
                        Table.Event.valueOf(row.getString(3)),
                        row.getString(4).equals("BEFORE"),
                        body == null || body.isEmpty() ? null : body));
    }

    private void routine(ResultSet row) throws SQLException {
        boolean onlyReads =
                row.getString(2).equals("NO SQL") || row.getString(2).equals("READS SQL DATA");
        String body = row.getString(3);
        drafts.routine(
                row.getString(1),
                new Routine(
                        Routine.Origin.USER,
                        onlyReads ? Routine.Promise.READS : Routine.Promise.NONE,
                        body == null || body.isEmpty() ? null : body,
                        body == null || Drafts.lower(body).contains("fetch group")));
    }

    private record Constraint(Table.Location table, String name) {

        static Constraint in(ResultSet row) throws SQLException {
            return new Constraint(new Table.Location(row.getString(1), row.getString(2)), row.getString(3));
        }
    }

    private record Link(String column, Table.Location parent, String parentColumn) {}
}
