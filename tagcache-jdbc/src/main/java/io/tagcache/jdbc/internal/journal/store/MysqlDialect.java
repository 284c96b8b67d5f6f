package io.tagcache.jdbc.internal.journal.store;

import static io.tagcache.jdbc.internal.journal.store.MysqlTriggers.quoted;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The journal of MariaDB and MySQL: row triggers that name their table's columns. */
final class MysqlDialect implements Dialect {

    private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+)\\.(\\d+)");

    /** The server stores a view with each table as {@code `schema`.`table`}, after one of these. */
    private static final Pattern QUALIFIER = Pattern.compile("(?:from|join) \\(*`([^`]+)`\\.`");

    private static final Set<String> SERVERS_OWN = Set.of("mysql", "sys", "information_schema", "performance_schema");

    /** The server counts these statements for all its databases together, as each begins. */
    private static final String COUNTERS = """
            show global status where variable_name in ('Com_truncate', 'Com_alter_table', 'Com_create_table',
              'Com_drop_table', 'Com_rename_table', 'Com_create_trigger', 'Com_drop_trigger', 'Com_create_view',
              'Com_drop_view', 'Com_drop_db')""";

    private final String schemaName;
    private final String schema;
    private final boolean isMariadb;
    private final boolean hasSnapshotIsolation;

    MysqlDialect(Connection connection) throws SQLException {
        List<String> found =
                Sql.rows(connection, "select database(), version()").get(0);
        this.schemaName = found.get(0);
        this.schema = quoted(schemaName);
        this.isMariadb = found.get(1).contains("MariaDB");
        Matcher version = VERSION.matcher(found.get(1));
        if (!version.find()
                || Arrays.compare(numbersOf(version), isMariadb ? new int[] {10, 6, 0} : new int[] {8, 0, 29}) < 0) {
            throw new UnsupportedDatabaseException("the database's version is " + found.get(1));
        } else if (schemaName.isEmpty()) {
            throw new UnsupportedDatabaseException("the connection's URL names no database");
        }
        this.hasSnapshotIsolation = !Sql.rows(connection, "show variables like 'innodb_snapshot_isolation'")
                .isEmpty();
    }

    private static int[] numbersOf(Matcher version) {
        return new int[] {
            Integer.parseInt(version.group(1)), Integer.parseInt(version.group(2)), Integer.parseInt(version.group(3))
        };
    }

    @Override
    public String schema() {
        return schema;
    }

    @Override
    public List<String> readerSettings() {
        // At any higher level, taking rows would lock the gap into which writers insert.
        return List.of("set transaction isolation level read committed");
    }

    @Override
    public String delete(List<Long> ids) {
        // With "id in (…)" the server may scan the table, and wait for every writer that has a row in it.
        return ids.stream()
                .map(id -> "select " + id + " id")
                .collect(Collectors.joining(
                        " union all ",
                        "delete j from (",
                        ") ids straight_join " + schema
                                + ".tagcache_journal j force index (primary) on j.id = ids.id"));
    }

    @Override
    public void announceReader(Connection connection, boolean isReading) throws SQLException {
        String lock = MysqlTriggers.lockOf(schemaName);
        // The server ends the session of a node that hangs, and so frees its rows and this lock.
        Sql.execute(
                connection,
                isReading
                        ? List.of(
                                "set wait_timeout = 10",
                                "do if(is_free_lock(" + lock + "), get_lock(" + lock + ", 0), 0)")
                        : List.of("set wait_timeout = default", "do release_lock(" + lock + ")"));
    }

    @Override
    public boolean hasAbortedTransaction(SQLException failure) {
        return false;
    }

    @Override
    public String receiptQuery() {
        return "select connection_id(), @tagcache_last";
    }

    @Override
    public List<Image> images(ResultSet row, int column, JournalTable table) throws SQLException {
        String image = row.getString(column);
        return image == null ? List.of() : List.of(MysqlTriggers.decode(image));
    }

    @Override
    public Glance glance(Connection connection) throws SQLException {
        List<List<String>> counters = Sql.rows(connection, COUNTERS);
        String truncations = counters.stream()
                .filter(counter -> counter.get(0).equalsIgnoreCase("Com_truncate"))
                .toList()
                .toString();
        List<String> server =
                Sql.rows(connection, "select @@read_only, @@hostname, @@port").get(0);
        return new Glance(
                counters.toString(),
                truncations + server.subList(1, 3),
                !List.of("0", "OFF").contains(server.get(0)));
    }

    @Override
    public Inventory inventory(Connection connection, Set<String> schemas, Predicate<String> ignored)
            throws SQLException {
        Deque<String> unread = new ArrayDeque<>(schemas);
        unread.add(schemaName);
        Map<String, String> digests = new TreeMap<>();
        List<JournalTable> tables = new ArrayList<>();
        for (String each = unread.poll(); each != null; each = unread.poll()) {
            if (!digests.containsKey(each) && !SERVERS_OWN.contains(each)) {
                digests.put(each, read(connection, each, tables, unread, ignored));
            }
        }
        boolean isInstalled = !Sql.rows(
                        connection,
                        "select 1 from information_schema.routines"
                                + " where routine_schema = ? and routine_name = 'tagcache_journal_fold'",
                        schemaName)
                .isEmpty();
        return new Inventory(digests.keySet(), tables, isInstalled, false, Sql.digest(digests.toString()), ignored);
    }

    @Override
    public Set<String> schemasWithTriggers(Connection connection) throws SQLException {
        return new TreeSet<>(Sql.query(
                connection,
                "select distinct trigger_schema from information_schema.triggers where locate(?, trigger_name) = 1",
                row -> row.getString(1),
                MysqlTriggers.prefixOf(schemaName)));
    }

    /** Adds a schema's tables, and the schemas that its views and cascades lead to, and returns a digest of it. */
    private String read(
            Connection connection,
            String of,
            List<JournalTable> tables,
            Deque<String> others,
            Predicate<String> ignored)
            throws SQLException {
        List<List<String>> found = Sql.rows(connection, """
                select table_name, engine, create_time from information_schema.tables
                where table_schema = ? and table_type in ('BASE TABLE', 'SYSTEM VERSIONED') order by 1""", of);
        List<List<String>> columns = Sql.rows(connection, """
                select table_name, column_name, data_type, generation_expression, column_type, collation_name
                from information_schema.columns where table_schema = ? order by 1, ordinal_position""", of);
        List<List<String>> triggers = Sql.rows(connection, """
                select event_object_table, trigger_name, created from information_schema.triggers
                where event_object_schema = ? order by 1, 2""", of);
        List<List<String>> cascades = Sql.rows(connection, """
                select table_name, unique_constraint_schema, referenced_table_name
                from information_schema.referential_constraints where constraint_schema = ?
                and (update_rule in ('CASCADE', 'SET NULL') or delete_rule in ('CASCADE', 'SET NULL')) order by 1, 2, 3""", of);
        List<List<String>> views = Sql.rows(
                connection,
                "select table_name, view_definition from information_schema.views where table_schema = ? order by 1",
                of);
        cascades.forEach(key -> others.add(key.get(1)));
        views.forEach(view -> QUALIFIER.matcher(view.get(1)).results().forEach(name -> others.add(name.group(1))));
        Map<String, List<List<String>>> columnsOf = byTable(columns);
        Map<String, List<List<String>>> triggersOf = byTable(triggers);
        Map<String, List<List<String>>> cascadesOf = byTable(cascades);
        for (List<String> table : found) {
            String name = table.get(0);
            tables.add(tableOf(
                    new TableName(of, name),
                    table.get(1),
                    columnsOf.getOrDefault(name, List.of()),
                    triggersOf.getOrDefault(name, List.of()).stream()
                            .map(trigger -> trigger.get(1))
                            .filter(trigger -> trigger.startsWith(MysqlTriggers.prefixOf(schemaName)))
                            .toList(),
                    cascadesOf.getOrDefault(name, List.of()).stream()
                            .map(key -> new TableName(key.get(1), key.get(2)))
                            .toList()));
        }
        return Sql.digest(Stream.of(found, columns, triggers, cascades, views)
                .flatMap(List::stream)
                .filter(row -> !ignored.test(row.get(0).toLowerCase(Locale.ROOT)))
                .toList()
                .toString());
    }

    private static Map<String, List<List<String>>> byTable(List<List<String>> rows) {
        Map<String, List<List<String>>> groups = new HashMap<>();
        rows.forEach(row ->
                groups.computeIfAbsent(row.get(0), table -> new ArrayList<>()).add(row));
        return groups;
    }

    private JournalTable tableOf(
            TableName name,
            String engine,
            List<List<String>> columns,
            List<String> present,
            List<TableName> cascading) {
        MysqlTriggers triggers = new MysqlTriggers(
                schemaName,
                name,
                columns.stream()
                        .filter(column -> column.get(3).isEmpty())
                        .map(column -> new MysqlTriggers.Column(column.get(1), column.get(2)))
                        .toList());
        List<String> current = MysqlTriggers.EVENTS.stream().map(triggers::name).toList();
        List<String> install = new ArrayList<>();
        MysqlTriggers.EVENTS.forEach(event -> install.add(triggers.create(event, isMariadb)));
        present.stream().filter(old -> !current.contains(old)).forEach(old -> install.add(drop(name, old)));
        return new JournalTable(
                name,
                engine.equalsIgnoreCase("InnoDB") ? null : "its engine is " + engine + ", not InnoDB",
                MysqlTriggers.EVENTS.stream()
                        .allMatch(event -> present.stream().anyMatch(trigger -> triggers.records(trigger, event))),
                columns.stream().map(column -> column.get(1)).toList(),
                List.of(),
                cascading,
                install,
                Set.copyOf(present).equals(Set.copyOf(current)),
                present.stream().map(trigger -> drop(name, trigger)).toList());
    }

    private static String drop(TableName table, String trigger) {
        return "drop trigger if exists " + quoted(table.schema()) + '.' + quoted(trigger);
    }

    @Override
    public List<String> install() {
        String snapshots = hasSnapshotIsolation ? "@@session.innodb_snapshot_isolation" : "@tagcache_snapshots";
        Map<String, String> values =
                Map.of("schema", schema, "snapshotIsolation", snapshots, "lock", MysqlTriggers.lockOf(schemaName));
        List<String> statements =
                new ArrayList<>(isMariadb ? List.of() : Sql.statements(Sql.resource("mysql-event.sql"), values));
        statements.addAll(Sql.statements(Sql.resource("mysql.sql"), values));
        return statements;
    }

    @Override
    public List<String> remove() {
        List<String> statements = new ArrayList<>();
        if (!isMariadb) {
            statements.add("drop event if exists " + schema + ".tagcache_journal_fold");
        }
        statements.add("drop procedure if exists " + schema + ".tagcache_journal_fold");
        statements.add("drop table if exists " + schema + ".tagcache_journal, " + schema + ".tagcache_journal_state");
        return statements;
    }

    @Override
    public void alter(Connection connection, List<String> statements) throws SQLException {
        // Statements of the application queue behind one that waits for a lock. MySQL's shortest wait is a second.
        Sql.execute(connection, List.of("set lock_wait_timeout = 1"));
        try {
            for (String statement : statements) {
                boolean locksTable = statement.startsWith("create trigger") || statement.startsWith("drop trigger");
                String limit = isMariadb && locksTable ? "set statement max_statement_time = 0.2 for " : "";
                Sql.execute(connection, List.of(limit + statement));
            }
        } finally {
            Sql.execute(connection, List.of("set lock_wait_timeout = default"));
        }
    }

    @Override
    public String script(List<String> statements) {
        return "set lock_wait_timeout = 1;\n\nDELIMITER //\n\n" + String.join("\n//\n\n", statements)
                + "\n//\n\nDELIMITER ;\n\nset lock_wait_timeout = default;\n";
    }
}
