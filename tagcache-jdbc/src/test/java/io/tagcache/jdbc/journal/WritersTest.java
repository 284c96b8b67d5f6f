package io.tagcache.jdbc.journal;

import static io.tagcache.jdbc.testing.Database.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagcache.jdbc.internal.journal.store.Dialect;
import io.tagcache.jdbc.internal.journal.store.Inventory;
import io.tagcache.jdbc.internal.journal.store.JournalRow;
import io.tagcache.jdbc.internal.journal.store.JournalStore;
import io.tagcache.jdbc.internal.journal.store.Scripts;
import io.tagcache.jdbc.internal.journal.store.TableName;
import io.tagcache.jdbc.testing.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** What the journal's triggers do to those who write, with no node running. */
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("io.tagcache.jdbc.journal.Outside#databases")
class WritersTest {

    private final List<Connection> connections = new ArrayList<>();

    @Parameter
    Database database;

    private String url;
    private Connection reading;
    private Dialect dialect;
    private JdbcTemplate jdbc;
    private List<String> objectsBefore;

    @BeforeEach
    void installWithTheScript() throws SQLException {
        url = database.fresh();
        jdbc = open(url);
        jdbc.execute("create table item (id %s primary key, name varchar(2000), n int)"
                .formatted(pick("serial", "int auto_increment")));
        jdbc.execute("create table keyless (n int)");
        jdbc.update("insert into item (name, n) values ('one', 0), ('two', 0)");
        objectsBefore = objects();
        open(url);
        reading = connections.get(1);
        dialect = Dialect.of(reading);
        Outside.run(url, scripts().install());
    }

    @AfterEach
    void disconnect() throws SQLException {
        for (Connection connection : connections) {
            connection.close();
        }
    }

    @Test
    void anUpdateRecordsItsRowBeforeAndAfterWhateverItsText() throws SQLException {
        String awkward = "a \"b\", (c) \\ 'd' = é\uD83D\uDE00\n";
        if (database != POSTGRESQL) {
            jdbc.execute("alter table item convert to character set utf8mb4");
        }
        jdbc.update("update item set name = ?, n = null where id = 1", awkward);
        jdbc.update("update item set name = '' where id = 2");

        List<JournalRow> rows = take(() -> true);

        assertThat(rows).extracting(row -> row.table().name()).containsExactly("item", "item");
        assertThat(rows.get(0).before().get(0).values())
                .containsEntry("name", "one")
                .containsEntry("n", "0");
        assertThat(rows.get(0).after().get(0).values())
                .containsEntry("name", awkward)
                .containsEntry("n", null);
        assertThat(rows.get(0).after().get(0).sameAs(rows.get(0).before().get(0)))
                .containsExactly("id");
        assertThat(rows.get(1).after().get(0).values()).containsEntry("name", "");
        assertThat(size()).isZero();
    }

    @Test
    void rowsStayUntilTheirEvictionHasBeenDelivered() throws SQLException {
        jdbc.update("insert into keyless values (1)");

        assertThat(take(() -> false)).hasSize(1);
        assertThat(size()).isOne();
    }

    @Test
    void aWriterNeedsNoRightOnTheJournalAndCannotReadIt() throws SQLException {
        String user = "u" + UUID.randomUUID().toString().substring(0, 8);
        jdbc.execute("create user " + user);
        jdbc.execute("grant select, update on item to " + user);
        JdbcTemplate stranger = open(Database.as(user, url));

        assertThat(stranger.update("update item set n = 1 where id = 1")).isOne();

        assertThatThrownBy(() -> stranger.queryForList("select * from tagcache_journal"))
                .isInstanceOf(DataAccessException.class);
        if (database == POSTGRESQL) {
            jdbc.execute("grant pg_read_all_data to " + user);
            assertThat(stranger.queryForList("select * from tagcache_journal")).isEmpty();
        }
        assertThat(take(() -> true)).hasSize(1);
    }

    @Test
    void writesGoOnAndAreRecordedAfterAColumnIsDroppedOrRenamed() throws SQLException {
        jdbc.execute("alter table item rename column n to m");
        assertThat(jdbc.update("update item set m = 1 where id = 1")).isOne();
        jdbc.execute("alter table item drop column name");
        assertThat(jdbc.update("insert into item (m) values (3)")).isOne();
        assertThat(jdbc.update("delete from item where id = 2")).isOne();

        assertThat(take(() -> true)).hasSize(3);
    }

    @Test
    void writesGoOnAfterTheJournalsTableIsDropped() {
        jdbc.execute("drop table tagcache_journal");

        assertThat(jdbc.update("update item set n = 1")).isEqualTo(2);
        assertThat(jdbc.queryForObject("select sum(n) from item", Integer.class))
                .isEqualTo(2);
    }

    @Test
    void generatedKeysCountsAndWarningsAreTheWritersOwn() throws SQLException {
        jdbc.update("insert into keyless values " + values(50));
        try (Statement statement = connections.get(0).createStatement()) {
            int count = statement.executeUpdate(
                    "insert into item (name) values ('three')", Statement.RETURN_GENERATED_KEYS);
            assertThat(count).isOne();
            assertThat((Throwable) statement.getWarnings()).isNull();
            ResultSet keys = statement.getGeneratedKeys();
            assertThat(keys.next()).isTrue();
            assertThat(keys.getInt(1)).isEqualTo(3);
        }
        jdbc.update("insert into keyless values (1)");
        assertThat(jdbc.queryForObject(pick("select lastval()", "select last_insert_id()"), Integer.class))
                .isEqualTo(3);
    }

    @Test
    void aBulkWriteRecordsItsTableAndTheNextWriteItsRow() throws SQLException {
        jdbc.update("insert into keyless values " + values(5000));
        jdbc.update("insert into keyless values (1)");

        List<JournalRow> rows = take(() -> true);

        assertThat(rows)
                .hasSizeLessThanOrEqualTo(202)
                .filteredOn(JournalRow::isWholeTable)
                .hasSize(1);
        assertThat(rows.get(rows.size() - 1).after()).hasSize(1);
    }

    @Test
    void aJournalThatNobodyEmptiesFoldsItsOldRowsIntoOneForEachTable() throws SQLException {
        jdbc.update("insert into keyless values (1)");
        jdbc.update("insert into keyless values (2)");
        long first = new JournalStore(reading, dialect).head().oldest();
        updateOften(11_000);

        assertThat(size()).isBetween(10_000, 10_110);
        assertThat(take(() -> true).subList(0, 2))
                .allMatch(JournalRow::isWholeTable)
                .satisfiesExactly(
                        row -> assertThat(row.id()).isEqualTo(first),
                        row -> assertThat(row.table().name()).isEqualTo("item"));
    }

    @Test
    void aWriterWithAnOldSnapshotIsNotFailedByRowsThatAnotherHasFolded() throws SQLException {
        updateOften(10_200);
        JdbcTemplate old = open(url);
        old.execute(pick("begin isolation level repeatable read", "set innodb_snapshot_isolation = on; begin"));
        old.queryForList("select * from keyless");
        jdbc.update("update tagcache_journal set writer = 1 where id < 300");

        for (int i = 0; i < 101; i++) {
            old.update("insert into keyless values (1)");
        }
        old.execute("commit");

        assertThat(jdbc.queryForObject("select count(*) from keyless", Integer.class))
                .isEqualTo(101);
    }

    @Test
    void serializableWritersOfDifferentTablesDoNotConflictThroughTheJournal() throws SQLException {
        JdbcTemplate one = open(url);
        JdbcTemplate other = open(url);
        for (JdbcTemplate writer : List.of(one, other)) {
            writer.execute(pick(
                    "begin isolation level serializable",
                    "set innodb_lock_wait_timeout = 1; set transaction isolation level serializable; begin"));
        }
        for (int i = 0; i < 202; i++) {
            one.update("insert into keyless values (1)");
            other.update("update item set n = n + 1 where id = 1");
        }
        one.execute("commit");
        other.execute("commit");

        assertThat(size()).isEqualTo(404);
    }

    @Test
    void aNodeThatHoldsRowsAndAnOpenWriterDoNotWaitForEachOther() throws SQLException {
        jdbc.update("update item set n = 1 where id = 1");
        JdbcTemplate open = open(url);
        open.execute(pick("set lock_timeout = 1000; begin", "set innodb_lock_wait_timeout = 1; begin"));
        open.update("update item set n = 1 where id = 2");
        jdbc.update("insert into keyless values (1)");

        assertThat(take(() -> open.update("insert into keyless values (2)") == 1))
                .hasSize(2);

        open.execute("commit");
        assertThat(size()).isEqualTo(2);
    }

    @Test
    void installingGivesUpOnABusyTableInsteadOfQueueingItsWriters() throws SQLException {
        jdbc.execute("create table busy (n int)");
        JdbcTemplate open = open(url);
        open.execute("begin");
        open.update("insert into busy values (1)");
        List<String> install = inventory().table(named("busy")).install();

        assertThatThrownBy(() -> dialect.alter(reading, install)).isInstanceOf(SQLException.class);

        open.execute("commit");
        assertThat(inventory().gaps()).containsOnlyKeys(named("busy"));
        dialect.alter(reading, install);
        assertThat(inventory().gaps()).isEmpty();
    }

    @Test
    void namesAreOnlyNames() throws SQLException {
        String table = database.quoted("\"it's $$ ?; \\ é\"");
        jdbc.execute("create table " + table + database.quoted(" (\"a,b='c $$\" int)"));
        dialect.alter(reading, inventory().table(named("it's $$ ?; \\ é")).install());
        Outside.run(url, scripts().install());
        jdbc.execute("insert into " + table + " values (7)");

        assertThat(take(() -> true)).singleElement().satisfies(row -> {
            assertThat(row.table()).isEqualTo(named("it's $$ ?; \\ é"));
            assertThat(row.after().get(0).values()).containsEntry("a,b='c $$", "7");
        });
    }

    @Test
    void removalLeavesNoTrace() throws SQLException {
        assertThat(objects()).isNotEqualTo(objectsBefore);

        Outside.run(url, scripts().remove());

        assertThat(objects()).isEqualTo(objectsBefore);
    }

    private void updateOften(int times) {
        jdbc.execute(pick(
                        "do $$ begin for i in 1..%d loop insert into item (n) values (i); end loop; end $$",
                        "begin not atomic start transaction; for i in 1..%d do insert into item (n) values (i); end for; commit; end")
                .formatted(times));
    }

    private List<String> objects() {
        return jdbc.queryForList(
                pick(
                        "select relname from pg_class union all select proname from pg_proc union all select tgname from"
                                + " pg_trigger union all select polname from pg_policy order by 1",
                        "select table_name from information_schema.tables where table_schema = database() union all select"
                                + " routine_name from information_schema.routines where routine_schema = database() union"
                                + " all select trigger_name from information_schema.triggers order by 1"),
                String.class);
    }

    private List<JournalRow> take(BooleanSupplier evict) throws SQLException {
        List<JournalRow> rows = new ArrayList<>();
        new JournalStore(reading, dialect).take(Long.MAX_VALUE, Set.of(), 0, inventory(), rows::add, evict);
        return rows;
    }

    private Inventory inventory() throws SQLException {
        return dialect.inventory(reading, Set.of(), table -> false);
    }

    private Scripts scripts() throws SQLException {
        return Scripts.of(dialect, inventory());
    }

    private TableName named(String table) {
        return new TableName(pick("public", "shop"), table);
    }

    private int size() {
        return jdbc.queryForObject("select count(*) from tagcache_journal", Integer.class);
    }

    private static String values(int count) {
        return IntStream.range(0, count).mapToObj(n -> "(" + n + ")").collect(Collectors.joining(","));
    }

    private String pick(String postgresql, String mariadb) {
        return database.pick("", postgresql, mariadb);
    }

    private JdbcTemplate open(String at) throws SQLException {
        Connection connection = DriverManager.getConnection(at);
        connections.add(connection);
        return new JdbcTemplate(new SingleConnectionDataSource(connection, true));
    }
}
