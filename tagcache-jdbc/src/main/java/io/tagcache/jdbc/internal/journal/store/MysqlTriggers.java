package io.tagcache.jdbc.internal.journal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The row triggers of one table on MySQL, and the images that they write.
 *
 * <p>An image is a list of {@code column=value} with commas between. A value is {@code t} and the hexadecimal of its text,
 * {@code x} and that of its bytes, {@code n} for null, {@code s} if it is not recorded but is the same as before the update,
 * or {@code u} if nothing is known of it.
 */
final class MysqlTriggers {

    static final List<String> EVENTS = List.of("insert", "update", "delete");

    private static final String TEMPLATE = Sql.resource("mysql-trigger.sql");
    private static final Set<String> TEXT = Set.of(
            "tinyint",
            "smallint",
            "mediumint",
            "int",
            "bigint",
            "decimal",
            "char",
            "varchar",
            "tinytext",
            "text",
            "mediumtext",
            "longtext",
            "enum",
            "date",
            "uuid");
    private static final Set<String> BYTES = Set.of("binary", "varbinary");

    /** The text of these can be the same for different values. */
    private static final Set<String> ROUNDED = Set.of("float", "double");

    private final String journalSchema;
    private final TableName table;
    private final List<Column> columns;
    private final String id;

    MysqlTriggers(String journalSchema, TableName table, List<Column> columns) {
        this.journalSchema = journalSchema;
        this.table = table;
        this.columns = columns;
        this.id = prefixOf(journalSchema)
                + Sql.digest(table.schema() + '\0' + table.name()).substring(0, 12);
    }

    /** Returns what the names of all the triggers of one journal begin with. */
    static String prefixOf(String journalSchema) {
        return "tagcache_" + Sql.digest(journalSchema).substring(0, 6) + '_';
    }

    /** Returns the name of the lock that a node holds while it empties a journal. */
    static String lockOf(String journalSchema) {
        return "'" + prefixOf(journalSchema) + "reader'";
    }

    static String quoted(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    /** Quotes a text so that it means the same in every SQL mode. */
    private static String literal(String text) {
        return text.matches("\\w*")
                ? "'" + text + "'"
                : "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }

    /** Returns whether a trigger was made for this table under its present name, though perhaps for other columns. */
    boolean records(String trigger, String event) {
        return trigger.startsWith(id + '_' + event);
    }

    /** Returns the name of today's trigger. Other columns give another, so that it can be made before the old one goes. */
    String name(String event) {
        return id + '_' + event + '_' + Sql.digest(columns.toString()).substring(0, 8);
    }

    String create(String event, boolean folds) {
        List<String> images = new ArrayList<>();
        if (!event.equals("insert")) {
            images.add("olds = " + image("old", false));
        }
        if (!event.equals("delete")) {
            images.add("news = " + image("new", event.equals("update")));
        }
        return Sql.statements(
                        TEMPLATE,
                        Map.ofEntries(
                                entry("trigger", quoted(table.schema()) + '.' + name(event)),
                                entry("event", event),
                                entry("table", quoted(table.schema()) + '.' + quoted(table.name())),
                                entry("count", '@' + id + "_rows"),
                                entry("time", '@' + id + "_time"),
                                entry("images", String.join(",\n          ", images)),
                                entry("schema", quoted(journalSchema)),
                                entry("schemaText", literal(table.schema())),
                                entry("tableText", literal(table.name())),
                                entry("folds", String.valueOf(folds)),
                                entry("lock", lockOf(journalSchema))))
                .get(0);
    }

    private String image(String row, boolean compare) {
        return columns.stream()
                .map(column -> "\n            '," + URLEncoder.encode(column.name(), UTF_8) + "=', "
                        + value(column, row, compare))
                .collect(Collectors.joining(",", "concat(", ")"));
    }

    private static String value(Column column, String row, boolean compare) {
        String name = quoted(column.name());
        String same = ROUNDED.contains(column.type())
                ? "old." + name + " <=> new." + name
                : "cast(old." + name + " as binary) <=> cast(new." + name + " as binary)";
        String unrecorded = compare ? "if(" + same + ", 's', 'u')" : "'u'";
        String value = row + '.' + name;
        String recorded;
        if (TEXT.contains(column.type())) {
            recorded = "concat('t', hex(convert(" + value + " using utf8mb4)))";
        } else if (BYTES.contains(column.type())) {
            recorded = "concat('x', hex(" + value + "))";
        } else {
            return unrecorded;
        }
        return "if(length(" + value + ") > 1024, " + unrecorded + ", ifnull(" + recorded + ", 'n'))";
    }

    static Image decode(String image) {
        Map<String, @Nullable Object> values = new HashMap<>();
        Set<String> unchanged = new HashSet<>();
        for (String field : image.substring(1).split(",", -1)) {
            int equals = field.indexOf('=');
            String column = URLDecoder.decode(field.substring(0, equals), UTF_8);
            byte[] bytes = HexFormat.of().parseHex(field.substring(equals + 2));
            switch (field.charAt(equals + 1)) {
                case 't' -> values.put(column, new String(bytes, UTF_8));
                case 'x' -> values.put(column, bytes);
                case 'n' -> values.put(column, null);
                case 's' -> unchanged.add(column);
                default -> {}
            }
        }
        return new Image(values, unchanged);
    }

    /** A column that is not generated, since MySQL's triggers cannot read those. */
    record Column(String name, String type) {}
}
