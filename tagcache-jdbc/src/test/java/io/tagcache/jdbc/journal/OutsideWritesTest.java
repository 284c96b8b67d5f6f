package io.tagcache.jdbc.journal;

import static io.tagcache.jdbc.journal.Journaled.NAME;
import static io.tagcache.jdbc.journal.Journaled.RENAME;
import static io.tagcache.jdbc.journal.Journaled.hit;
import static io.tagcache.jdbc.testing.Database.POSTGRESQL;
import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagsEvictedEvent;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ApplicationListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Two nodes that have installed the journal together, and writes that neither of them sees being made. */
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("io.tagcache.jdbc.journal.Outside#databases")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OutsideWritesTest {

    private static final String PETS = "select name from pet where owner_id = 1";

    private final AtomicInteger evictionsOfBob = new AtomicInteger();

    @Parameter
    Database database;

    private Journaled db;
    private Node node;
    private Node other;

    @BeforeParameterizedClassInvocation
    void startTogether(Database chosen) {
        db = new Journaled(chosen);
        Node.Builder nodes = db.nodes().beans(Named.class).properties(Journaled.INSTALL);
        List<Node> started = Background.together(2, index -> nodes.start());
        node = started.get(0);
        other = started.get(1);
        for (Node each : started) {
            each.context().addApplicationListener(ApplicationListener.forPayload((Object payload) -> {
                if (payload instanceof TagsEvictedEvent event && event.tags().contains("sql:owner:2")) {
                    evictionsOfBob.incrementAndGet();
                }
            }));
        }
    }

    @AfterParameterizedClassInvocation
    void stop() {
        node.close();
        other.close();
    }

    @Test
    void anUpdateInTheClientIsSeenOnEveryNodeWithinASecond() {
        hit(other, NAME);

        Journaled.assertFreshAfterOneSecond(node, NAME, () -> Outside.run(db.url, RENAME));

        assertThat(other.bean(Queries.class).cached(NAME)).isEqualTo(hit(node, NAME));
    }

    @Test
    void otherRowsAndOtherListsStayCached() {
        db.assertKeeps(node, NAME, "update owner set name = concat(name, '+') where slug = 'bob'");
        db.assertKeeps(node, PETS, "update pet set name = concat(name, '+') where owner_id = 2");
        db.assertKeeps(
                node,
                "select name from owner where slug = 'ann'",
                "update owner set name = concat(name, '+') where id = 2");
        db.assertKeeps(node, "select count(*) from pet", "update pet set name = concat(name, '+') where id = 2");
    }

    @Test
    void aRowEvictsTheListThatItLeavesAndTheOneThatItJoins() {
        long id = Long.MAX_VALUE - 1;
        evicts(PETS, "insert into pet values (" + id + ", 1, 'Max')");
        db.assertKeeps(
                node, "select name from pet where id = 1", "update pet set name = concat(name, '+') where id = " + id);
        evicts(PETS, "update pet set owner_id = 2 where name like 'Max%'");
        evicts(PETS, "update pet set owner_id = 1 where name like 'Max%'");
        evicts("select name from pet where id = 77", "update pet set id = 77 where name like 'Max%'");
        evicts(PETS, "delete from pet where name like 'Max%'");
    }

    @Test
    void aCascadeEvictsTheChildren() {
        evicts("select name from pet where id = 3", "delete from owner where id = 3");
    }

    @Test
    void bulkLoadsAndTruncationsOfATableWithNoKeyEvict(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("rows"), "1\n".repeat(500) + "7\n");
        String sevens = "select count(*) from keyless where n = 7";
        String load = database.pick("", "\\copy keyless from '%s'", "load data local infile '%s' into table keyless");

        db.assertEvicts(node, sevens, () -> Outside.run(db.url, load.formatted(file)));
        evicts(sevens, "insert into keyless values (7)");
        Journaled.assertFreshAfterOneSecond(node, sevens, () -> Outside.run(db.url, "truncate table keyless"));
    }

    @Test
    void namedTagsOfRowsAreEvicted() {
        Named named = node.bean(Named.class);
        int cached = soon().until(() -> named.version(1), version -> version == named.version(1));

        db.outside.update(RENAME);
        db.awaitEmpty();

        assertThat(soon().until(() -> named.version(1), version -> version == named.version(1)))
                .isNotEqualTo(cached);
    }

    @Test
    void newTablesColumnsAndSchemasAreFollowed() {
        db.outside.batchUpdate(
                "create table visit (id int primary key)",
                "insert into visit values (1), (2)",
                "create table archive.letter (id int primary key)");
        Journaled.assertFreshAfterOneSecond(
                node, "select * from archive.letter", () -> db.outside.update("insert into archive.letter values (1)"));
        evicts("select * from archive.letter", "insert into archive.letter values (2)");
        Journaled.assertFreshAfterOneSecond(
                node, "select * from visit", () -> db.outside.execute("alter table visit add column n int default 0"));

        db.assertKeeps(node, "select * from visit where n = 0 and id = 1", "update visit set n = n + 1 where id = 2");
        evicts("select id from visit where n = 99", "update visit set n = 99 where id = 1");
    }

    @Test
    void partitionsAreFollowedThroughTheirTableAndDirectly() {
        db.outside.execute("create table event (id int primary key, n int) partition by range (id)"
                + (database == POSTGRESQL ? "" : " (partition low values less than (100))"));
        if (database == POSTGRESQL) {
            db.outside.batchUpdate(
                    "create table low (n int, id int not null)",
                    "alter table event attach partition low for values from (0) to (100)");
        }
        Journaled.waitOneSecond();
        if (database == POSTGRESQL) {
            evicts("select n from event where id = 2", "insert into low (id, n) values (2, 5)");
            evicts("select n from low where id = 2", "update event set n = 6");
        }
        evicts("select n from event where id = 1", "insert into event values (1, 1)");
    }

    @Test
    void whatNoTriggerCanCoverIsNotCached() {
        if (database == POSTGRESQL) {
            db.outside.batchUpdate(
                    "create table plain (n int) partition by list (n)",
                    "create foreign data wrapper nowhere",
                    "create server nowhere foreign data wrapper nowhere",
                    "create materialized view uncovered as select 1 n");
            soon().until(() -> triggersOn("plain") > 0);
            db.outside.execute("create foreign table far partition of plain for values in (1) server nowhere");
            soon().until(() -> triggersOn("plain") == 0);
        } else {
            db.outside.execute("create table uncovered (n int) engine = MyISAM");
        }
        Journaled.waitOneSecond();
        hit(node, NAME);
        Queries queries = node.bean(Queries.class);
        for (int i = 0; i < 3; i++) {
            assertThat(Queries.hits(queries, "select n from uncovered")).isFalse();
            node.awaitFills();
        }
        assertThat(Journaled.report(node).get("uncovered").toString()).contains(".uncovered");
    }

    private int triggersOn(String table) {
        return db.outside.queryForObject(
                "select count(*) from information_schema.triggers where event_object_table = ?", Integer.class, table);
    }

    @Test
    void rowsThatAHungNodeHoldsAreEvictedByAnother() throws SQLException {
        try (Connection hung = DriverManager.getConnection(db.url)) {
            hung.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            hung.setAutoCommit(false);
            soon().until(() -> {
                hit(node, NAME);
                db.outside.update(RENAME);
                return hung.createStatement()
                        .executeQuery("select id from tagcache_journal for update skip locked")
                        .next();
            });
            List<String> renamed = node.bean(Queries.class).uncached(NAME);

            soon().until(() -> hit(node, NAME).equals(renamed));

            Journaled.assertFreshAfterOneSecond(
                    node, PETS, () -> db.outside.update("update pet set name = concat(name, '+') where id = 1"));
            assertThat(db.size()).isPositive();
        }
        db.awaitEmpty();
    }

    @Test
    void aFullPoolDoesNotStopTheJournal() throws SQLException {
        DataSource first = node.bean(DataSource.class);
        DataSource second = other.bean(DataSource.class);
        List<Connection> all = List.of(
                first.getConnection(),
                first.getConnection(),
                first.getConnection(),
                second.getConnection(),
                second.getConnection(),
                second.getConnection());
        try {
            db.outside.update(RENAME);

            assertThat(soon().until(db::size, size -> size == 0)).isZero();
        } finally {
            for (Connection connection : all) {
                connection.close();
            }
        }
    }

    @Test
    void aNodesOwnTransactionIsEvictedOnce() {
        soon().until(() -> {
            hit(other, "select name from owner where id = 2");
            db.awaitEmpty();
            evictionsOfBob.set(0);
            node.bean(TransactionTemplate.class)
                    .executeWithoutResult(status -> node.bean(JdbcTemplate.class)
                            .update("update owner set name = concat(name, '+') where id = 2"));
            db.awaitEmpty();
            return evictionsOfBob.get() == 1;
        });
    }

    private void evicts(String query, String write) {
        db.assertEvicts(node, query, () -> db.outside.execute(write));
    }

    static class Named {

        private final AtomicInteger loads = new AtomicInteger();

        @CacheTagged(tags = "sql:owner:#{#id}", derived = false)
        public int version(int id) {
            return loads.incrementAndGet();
        }
    }
}
