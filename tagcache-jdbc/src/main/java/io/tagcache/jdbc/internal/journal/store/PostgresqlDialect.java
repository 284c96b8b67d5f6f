package io.tagcache.jdbc.internal.journal.store;

import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's journal: one function for all tables, which statement triggers give their transition tables. */
final class PostgresqlDialect implements Dialect {

    private static final String TABLES = Sql.resource("postgresql-tables.sql");

    /** Statements of the application queue behind a statement that waits for a lock on their table. */
    private static final String SHORT_WAIT = "set local lock_timeout = '100ms'";

    private final String schemaName;
    private final String schema;
    private final String user;

    PostgresqlDialect(Connection connection) throws SQLException {
        List<String> found = Sql.rows(connection, """
                        select coalesce((select nspname from pg_namespace n join pg_class c on c.relnamespace = n.oid
                                         where c.oid = to_regclass('tagcache_journal')), current_schema()),
                               current_user""").get(0);
        int version = connection.getMetaData().getDatabaseMajorVersion();
        if (version < 14) {
            throw new UnsupportedDatabaseException("the database is PostgreSQL " + version);
        } else if (found.get(0).isEmpty()) {
            throw new UnsupportedDatabaseException("no schema on the connection's search_path exists");
        }
        this.schemaName = found.get(0);
        this.schema = quoted(schemaName);
        this.user = found.get(1);
    }

    /** Quotes a name. A dollar sign is escaped, so that no name can end a function's body. */
    private static String quoted(String name) {
        String doubled = name.replace("\"", "\"\"");
        return name.contains("$") ? "U&\"" + escaped(doubled) + '"' : '"' + doubled + '"';
    }

    private static String literal(String text) {
        String doubled = text.replace("'", "''");
        return text.contains("$") || text.contains("\\") ? "U&'" + escaped(doubled) + "'" : "'" + doubled + "'";
    }

    private static String escaped(String text) {
        return text.replace("\\", "\\\\").replace("$", "\\0024");
    }

    @Override
    public String schema() {
        return schema;
    }

    @Override
    public List<String> readerSettings() {
        // They end with the transaction, since a pooler may give the session to somebody else.
        return List.of("set transaction isolation level read committed; set local synchronous_commit = off;"
                + " set local idle_in_transaction_session_timeout = '10s'");
    }

    @Override
    public String delete(List<Long> ids) {
        return "delete from " + schema + ".tagcache_journal where id in " + Sql.listOf(ids);
    }

    @Override
    public void announceReader(Connection connection, boolean isReading) {
        // A writer's look at the journal locks no gap here, so it needs no word from a node.
    }

    @Override
    public boolean hasAbortedTransaction(SQLException failure) {
        return !"25P02".equals(failure.getSQLState());
    }

    @Override
    public String receiptQuery() {
        return "select txid_current_if_assigned(), " + Long.MAX_VALUE;
    }

    @Override
    public @Nullable List<Image> images(ResultSet row, int column, JournalTable table) throws SQLException {
        Array array = row.getArray(column);
        List<Image> images = new ArrayList<>();
        for (String text : array == null ? new String[0] : (String[]) array.getArray()) {
            List<@Nullable String> fields = text == null ? List.of() : fieldsOf(text);
            if (fields.isEmpty() || fields.size() != table.columns().size()) {
                return null;
            }
            Map<String, @Nullable Object> values = new HashMap<>();
            for (int i = 0; i < fields.size(); i++) {
                values.put(table.columns().get(i), fields.get(i));
            }
            images.add(new Image(values, Set.of()));
        }
        return images;
    }

    /** Splits the text of a record, as in {@code (7,"a ""b""",)}, whose last field is null. */
    private static List<@Nullable String> fieldsOf(String record) {
        List<@Nullable String> fields = new ArrayList<>();
        StringBuilder field = new StringBuilder();
        boolean inQuotes = false;
        int start = 1;
        for (int i = 1; i < record.length(); i++) {
            char c = record.charAt(i);
            if (inQuotes && (c == '\\' || (c == '"' && record.charAt(i + 1) == '"'))) {
                field.append(record.charAt(++i));
            } else if (c == '"') {
                inQuotes = !inQuotes;
            } else if (!inQuotes && (c == ',' || c == ')')) {
                fields.add(i == start ? null : field.toString());
                field.setLength(0);
                start = i + 1;
            } else {
                field.append(c);
            }
        }
        return fields;
    }

    @Override
    public Glance glance(Connection connection) throws SQLException {
        // A restart may be a restore or a failover, which takes data back with no row in the journal.
        return Sql.query(connection, """
                        select concat_ws(' ',
                            (select sum(xmin::text::bigint) from pg_trigger),
                            (select sum(xmin::text::bigint) from pg_inherits),
                            (select sum(oid::bigint + relnamespace::bigint + relnatts + hashtext(relname)) from pg_class
                             where relkind in ('r', 'p', 'm', 'f', 'v') and relpersistence <> 't')),
                          extract(epoch from pg_postmaster_start_time())::text,
                          current_setting('transaction_read_only')::boolean""", row -> new Glance(row.getString(1), row.getString(2), row.getBoolean(3)))
                .get(0);
    }

    @Override
    public Set<String> schemasWithTriggers(Connection connection) {
        // The inventory has every schema of the database.
        return Set.of();
    }

    @Override
    public Inventory inventory(Connection connection, Set<String> schemas, Predicate<String> ignored)
            throws SQLException {
        List<JournalTable> tables = new ArrayList<>();
        Set<String> seen = new HashSet<>(schemas);
        Set<String> ofExtensions = new HashSet<>();
        List<String> digests = Sql.query(
                connection,
                TABLES,
                row -> {
                    TableName name = new TableName(row.getString(1), row.getString(2));
                    seen.add(name.schema());
                    if (row.getBoolean(9)) {
                        ofExtensions.add(name.name().toLowerCase(Locale.ROOT));
                    }
                    if (!row.getBoolean(7)) {
                        tables.add(tableOf(name, row));
                    }
                    boolean counts = !ignored.test(name.name().toLowerCase(Locale.ROOT));
                    return counts ? name + row.getString(8) + row.getString(6) : "";
                },
                schemaName);
        boolean isInstalled = !Sql.rows(
                        connection,
                        "select 1 from pg_proc p join pg_namespace n on n.oid = p.pronamespace"
                                + " where nspname = ? and proname = 'tagcache_journal_write'",
                        schemaName)
                .isEmpty();
        return new Inventory(
                seen,
                tables,
                isInstalled,
                true,
                Sql.digest(String.join("", digests)),
                ignored.or(ofExtensions::contains));
    }

    private JournalTable tableOf(TableName name, ResultSet row) throws SQLException {
        List<String> family = texts(row, 6);
        List<TableName> parents = new ArrayList<>();
        List<TableName> relatives = new ArrayList<>();
        for (int i = 0; i < family.size(); i += 3) {
            TableName relative = new TableName(family.get(i), family.get(i + 1));
            relatives.add(relative);
            if (Boolean.parseBoolean(family.get(i + 2))) {
                parents.add(relative);
            }
        }
        String table = quoted(name.schema()) + '.' + quoted(name.name());
        List<String> install = new ArrayList<>();
        List<String> triggers = new ArrayList<>();
        for (String event : List.of("insert", "update", "delete", "truncate")) {
            String rows = switch (event) {
                case "insert" -> " referencing new table tagcache_new";
                case "update" -> " referencing old table tagcache_old new table tagcache_new";
                case "delete" -> " referencing old table tagcache_old";
                default -> "";
            };
            // A table that two journals cover has triggers for each.
            String trigger = "tagcache_" + event + '_' + Sql.digest(schemaName).substring(0, 6);
            triggers.add(trigger);
            install.add("create or replace trigger " + trigger + " after " + event + " on " + table + rows
                    + "\n  for each statement execute function " + schema + ".tagcache_journal_write()");
        }
        // Otherwise they would not fire under session_replication_role = replica, which bulk loaders set.
        install.add(triggers.stream()
                .map(trigger -> "\n  enable always trigger " + trigger)
                .collect(Collectors.joining(",", "alter table " + table, "")));
        boolean hasTriggers = texts(row, 5).containsAll(triggers);
        return new JournalTable(
                name,
                row.getString(3),
                hasTriggers,
                texts(row, 4),
                parents,
                relatives,
                install,
                hasTriggers,
                texts(row, 5).stream()
                        .map(trigger -> "drop trigger if exists " + quoted(trigger) + " on " + table)
                        .toList());
    }

    private static List<String> texts(ResultSet row, int column) throws SQLException {
        return Arrays.asList((String[]) row.getArray(column).getArray());
    }

    @Override
    public List<String> install() {
        String journal = '"' + schemaName.replace("\"", "\"\"") + "\".tagcache_journal";
        return Sql.statements(
                Sql.resource("postgresql.sql"),
                Map.of(
                        "schema", schema,
                        "schemaText", literal(schemaName),
                        "journalText", literal(journal),
                        "userText", literal(user)));
    }

    @Override
    public List<String> remove() {
        return List.of(
                "drop function if exists " + schema + ".tagcache_journal_write() cascade",
                "drop table if exists " + schema + ".tagcache_journal, " + schema + ".tagcache_journal_state");
    }

    @Override
    public void alter(Connection connection, List<String> statements) throws SQLException {
        Sql.inTransaction(connection, () -> {
            Sql.execute(connection, List.of(SHORT_WAIT));
            Sql.execute(connection, statements);
            return true;
        });
    }

    @Override
    public String script(List<String> statements) {
        return "set lock_timeout = '1s';\n\n" + String.join(";\n\n", statements) + ";\n\nreset lock_timeout;\n";
    }
}
