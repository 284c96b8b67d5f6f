package io.tagcache.jdbc.precise;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Jdbc;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.jdbc.testing.Work;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.sql.Connection;
import java.util.Collections;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.ThrowingConsumer;

/** What writes and large queries send to Redis. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class TrafficTest extends SharedShop {

    private static final int WRITES = 2000;
    private static final int MANY = 10_000;

    /** Each of four kinds of write runs this often, so one command for any kind would reach it. Heartbeats stay below. */
    private static final int FEW_COMMANDS = WRITES / 4;

    private RedisServer redis;

    @Override
    protected void prepare(Node.Builder builder) {
        redis = RedisServer.start();
        builder.via(redis);
        String numbers = database.pick(
                "(select x as n from system_range(1, %d)) s",
                "generate_series(1, %d) n", "(select seq as n from seq_1_to_%d) s");
        direct.batchUpdate(
                "create table item (id int primary key, kind int, maker_id int, name varchar(20))",
                "create table maker (id int primary key, name varchar(20))",
                "insert into item select n, 1, n, 'a' from " + numbers.formatted(MANY),
                "insert into maker select n, 'a' from " + numbers.formatted(MANY),
                "create table plain (id int)" + database.pick("", "", " engine = MyISAM"));
    }

    @Override
    protected void cleanUp() {
        redis.close();
    }

    private long growthOf(String statistic, Work work) {
        long before = Long.parseLong(redis.info(statistic));
        work.runUnchecked();
        return Long.parseLong(redis.info(statistic)) - before;
    }

    private static void writeCodes(Node node, int writes) {
        JdbcTemplate jdbc = node.bean(JdbcTemplate.class);
        for (int id = 0; id < writes / 4; id++) {
            int key = id;
            jdbc.update("insert into code (id) values (?)", "k" + key);
            jdbc.update("update code set name = 'n" + key + "' where id = 'k" + key + "'");
            node.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                jdbc.update("update code set name = ? where name = ?", "x", "n" + key);
                jdbc.update("delete from code where id = ?", "k" + key);
            });
        }
    }

    private void assertThatWritesSendNothing(Node node) {
        soon().until(() -> growthOf("total_commands_processed", () -> writeCodes(node, 4)) == 1);

        assertThat(growthOf("total_commands_processed", () -> writeCodes(node, WRITES)))
                .isLessThan(FEW_COMMANDS);
    }

    @Test
    void anApplicationThatCachesNothingSendsNothingForItsWrites() {
        try (Node node = TwoNodes.on(url).via(redis).start()) {
            assertThatWritesSendNothing(node);
        }
    }

    @Test
    void writesToATableThatNobodyCachesSendNothing() {
        nodes.cache(NAME);

        assertThatWritesSendNothing(nodes.writer);

        assertThat(nodes.hits(NAME)).isTrue();
    }

    @Test
    void updatesAfterAStatementThatStartsATransactionSendBytesInProportion() {
        assertThatBytesAreInProportion(
                connection -> Jdbc.run(connection, database.pick("begin", "start transaction", "START TRANSACTION")),
                "select 1");
    }

    @Test
    void updatesBetweenInsertsThatCannotBeRolledBackSendBytesInProportion() {
        nodes.cache("select count(*) from plain");
        assertThatBytesAreInProportion(connection -> connection.setAutoCommit(false), "insert into plain values (1)");
    }

    private void assertThatBytesAreInProportion(ThrowingConsumer<Connection> begin, String between) {
        String last = "select name from item where id = " + WRITES;
        String name = UUID.randomUUID().toString().substring(0, 8);
        Work transaction = () -> {
            try (Connection connection = nodes.dataSource.getConnection()) {
                begin.accept(connection);
                for (int id = 1; id <= WRITES; id++) {
                    Jdbc.run(connection, "update item set name = '" + name + "' where id = " + id, between);
                }
                Jdbc.run(connection, "commit");
            }
        };

        long bytes = growthOf("total_net_input_bytes", () -> nodes.assertEvicts(last, transaction));

        assertThat(bytes / WRITES).as("bytes for each update").isLessThan(2000);
    }

    @Test
    void aQueryWithTenThousandValuesIsCachedAndEvictedByItsLastRow() {
        Object[] ids = IntStream.rangeClosed(1, MANY).boxed().toArray();
        String query = "select name from item where id in (" + String.join(",", Collections.nCopies(MANY, "?")) + ")";
        assertThatItIsCachedAndEvicted("update item set name = ? where id = " + MANY, query, ids);
    }

    @Test
    void aQueryWithTenThousandJoinedRowsIsCachedAndEvictedByItsLastRow() {
        assertThatItIsCachedAndEvicted(
                "update maker set name = ? where id = " + MANY,
                "select i.id, i.maker_id, m.id, m.name from item i left join maker m on m.id = i.maker_id where i.kind = ?",
                1);
    }

    @Test
    void anUpdateOfTenThousandRowsEvictsEachWithFewTags() {
        String last = "select name from item where maker_id = " + MANY;
        for (int round = 0; round < 3; round++) {
            String name = "all " + round;
            nodes.assertEvicts(last, () -> {
                assertThat(nodes.evictedBy("update item set name = ? where kind = ?", name, 1))
                        .hasSizeLessThan(MANY / 2);
            });
        }
    }

    private void assertThatItIsCachedAndEvicted(String update, String query, Object... parameters) {
        long bytes = growthOf("total_net_input_bytes", () -> {
            assertThat(nodes.queries.cached(query, parameters)).hasSize(MANY);
            nodes.reader.awaitFills();
        });
        assertThat(bytes / MANY).as("bytes for each row").isLessThan(200);
        nodes.cache(query, parameters);
        nodes.jdbc.update("update owner set name = 'other' where id = 2");
        assertThat(nodes.hits(query, parameters)).isTrue();

        nodes.jdbc.update(update, "changed");

        assertThat(nodes.queries.cached(query, parameters)).anyMatch(row -> row.endsWith("changed"));
    }
}
