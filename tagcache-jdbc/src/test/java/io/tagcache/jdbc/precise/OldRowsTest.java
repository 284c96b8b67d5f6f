package io.tagcache.jdbc.precise;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Jdbc;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.Work;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** The query that reads rows before they are changed alters no result, fails nothing, and waits for no further lock. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class OldRowsTest extends SharedShop {

    private static final String OF_ONE = "select name from item where owner_id = 1";
    private static final String OF_THREE = "select name from item where owner_id = 3";

    @Override
    protected void prepare(Node.Builder builder) {
        direct.batchUpdate(
                "create table item (id %s primary key, owner_id int, name varchar(40), code varchar(9) unique)"
                        .formatted(database.pick("int auto_increment", "serial", "int auto_increment")),
                "create table part (id int primary key, item_id int, foreign key (item_id) references item (id))",
                "create sequence turn");
        builder.properties("spring.datasource.hikari.maximum-pool-size=4");
    }

    /** Makes the writer need old rows, since an update by key must evict the list of the row's owner and no other. */
    @BeforeEach
    void watchTheOwners() {
        nodes.jdbc.update("delete from part");
        nodes.jdbc.update("delete from item");
        nodes.jdbc.update(
                "insert into item values (101, 1, 'a', 'a'), (102, 1, 'b', 'b'), (103, 2, 'c', 'c'), (104, 3, 'd', 'd')");
        nodes.assertKeeps(OF_THREE, () -> nodes.jdbc.update("update item set name = concat(id, '') where id = ?", 101));
    }

    /** Runs work several times, since the module may try its query elsewhere before it uses it. */
    private void untilPrecise(Work work) {
        nodes.assertKeeps(OF_THREE, work);
        work.runUnchecked();
    }

    @Test
    void countsAndGeneratedKeysAreThoseOfTheApplicationsStatements() {
        untilPrecise(() -> {
            try (Connection connection = nodes.dataSource.getConnection();
                    PreparedStatement insert = connection.prepareStatement(
                            "insert into item (owner_id) values (2)", Statement.RETURN_GENERATED_KEYS);
                    PreparedStatement update =
                            connection.prepareStatement("update item set name = concat('n', id) where owner_id = ?");
                    PreparedStatement delete = connection.prepareStatement("delete from item where id = ?")) {
                insert.executeUpdate();
                ResultSet keys = insert.getGeneratedKeys();
                update.setInt(1, 1);
                assertThat(update.execute()).isFalse();
                assertThat(update.getUpdateCount()).isEqualTo(2);
                assertThat(keys.next()).isTrue();
                int key = keys.getInt(1);

                delete.setInt(1, key);
                assertThat(delete.executeUpdate()).isOne();

                if (database == Database.MARIADB) {
                    assertThat(Jdbc.value(connection, "select concat(row_count(), ' ', last_insert_id())"))
                            .isEqualTo("1 " + key);
                }
            }
        });
    }

    @Test
    void aBatchReportsTheCountOfEachOfItsStatementsAndEvictsEachRowsOwner() {
        AtomicInteger round = new AtomicInteger();
        Work batch = () -> {
            String name = "n" + round.incrementAndGet();
            List<Object[]> runs = List.of(new Object[] {name, 1}, new Object[] {name, 9}, new Object[] {name, 2});
            assertThat(nodes.jdbc.batchUpdate("update item set name = ? where owner_id = ?", runs))
                    .containsExactly(2, 0, 1);
        };
        untilPrecise(batch);

        nodes.assertEvicts(OF_ONE, batch);
    }

    @Test
    void aBatchWhoseLaterStatementsMatchWhatItsEarlierOnesChangedEvictsEveryOwner() {
        for (int round = 0; round < 5; round++) {
            nodes.jdbc.update("update item set owner_id = 1 where id = 101");
            nodes.assertEvicts(
                    "select name from item where owner_id = 8",
                    () -> nodes.jdbc.batchUpdate(
                            "update item set owner_id = owner_id + 1 where id = ?",
                            Collections.nCopies(7, new Object[] {101})));
        }
    }

    @Test
    void aConditionWithASideEffectRunsOnce() {
        String next = database.pick("next value for turn", "nextval('turn')", "nextval(turn)");
        for (int round = 0; round < 20; round++) {
            long before = nodes.jdbc.queryForObject("select " + next, Long.class);

            nodes.jdbc.update("update item set name = 'x' where id = 101 and (select " + next + ") > 0");
            long followed = nodes.jdbc.queryForObject("select " + next, Long.class);
            direct.update("update item set name = 'x' where id = 101 and (select " + next + ") > 0");
            long unseen = nodes.jdbc.queryForObject("select " + next, Long.class);

            assertThat(followed - before).isEqualTo(unseen - followed);
        }
    }

    @Test
    void aParameterThatIsAStreamReachesTheStatementWhole() {
        for (int round = 0; round < 20; round++) {
            String name = "n" + round;
            nodes.assertEvicts(
                    OF_ONE,
                    () -> assertThat(nodes.jdbc.update("update item set name = ? where code = ?", update -> {
                                update.setString(1, name);
                                update.setCharacterStream(2, new StringReader("a"), 1);
                            }))
                            .isOne());
        }
    }

    @Test
    void aUserWhoMayUpdateAColumnButNotReadItCommits() {
        String limited = switch (database) {
            case H2 -> {
                direct.execute(
                        "create user blind password ''; grant select, update on item to blind; grant all on probe to blind");
                yield url.replace(";DB_CLOSE_DELAY=-1;USER=sa", "");
            }
            case POSTGRESQL -> {
                direct.execute(
                        "create user blind; grant select (id), update on item to blind; grant all on probe to blind");
                yield Database.as("blind", url);
            }
            case MARIADB -> {
                direct.batchUpdate(
                        "create user blind@'127.0.0.1'",
                        "grant select (id), update, trigger on shop.item to blind@'127.0.0.1'",
                        "grant all on shop.probe to blind@'127.0.0.1'");
                yield Database.as("blind", url);
            }
        };
        // H2 refuses every update to a user who may not read the table, so there the user may.
        String update = "update item set name = ? where id = 101";
        try (Node node = another("spring.datasource.url=" + limited, "spring.datasource.username=blind")
                .start()) {
            Queries queries = node.bean(Queries.class);
            soon().until(() -> Queries.hits(queries, "select n from probe where id = 3"));
            for (int round = 0; round < 20; round++) {
                String name = "n" + round;
                nodes.assertEvicts(
                        OF_ONE,
                        () -> node.bean(TransactionTemplate.class)
                                .executeWithoutResult(transaction ->
                                        node.bean(JdbcTemplate.class).update(update, name)));
            }
        }
    }

    @Test
    void aStatementThatFailsDoesSoAsItWouldWithoutTheModule() {
        String update = "update item set code = ? where id = ?";
        untilPrecise(() -> nodes.jdbc.update(update, "z", 103));

        assertThatThrownBy(() -> nodes.jdbc.update(update, "a", 103)).isInstanceOf(DuplicateKeyException.class);
        assertThatThrownBy(() -> nodes.jdbc.update(update, "a")).isInstanceOf(DataAccessException.class);
        assertThat(nodes.jdbc.update(update, "y", 103)).isOne();
    }

    /** On PostgreSQL, {@code for update} would wait for the child's lock on its parent's key. */
    @Test
    void anUpdateDoesNotWaitForAnInsertOfAChildUnlessItWouldAnyway() throws SQLException {
        String parent = database.pick("101", "101", "102");
        assertThatNothingWaits(
                "insert into part values (1, " + parent + ")", "update item set name = ? where id = 101");
    }

    /** On MariaDB, an update passes a locked row that does not match, and a locking read would wait for it. */
    @Test
    void anUpdateUnderReadCommittedDoesNotWaitForARowThatItDoesNotMatch() throws SQLException {
        assertThatNothingWaits(
                "update item set name = 'held' where id = 103", "update item set name = ? where owner_id = 1");
    }

    private void assertThatNothingWaits(String holder, String update) throws SQLException {
        AtomicInteger round = new AtomicInteger();
        Work write = () -> {
            try (Connection connection = nodes.dataSource.getConnection();
                    PreparedStatement statement = connection.prepareStatement(update)) {
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
                connection.setAutoCommit(false);
                statement.setString(1, "n" + round.incrementAndGet());
                statement.executeUpdate();
                connection.commit();
            }
        };
        for (int i = 0; i < 20; i++) {
            nodes.assertEvicts(OF_ONE, write);
        }
        try (Connection other = DriverManager.getConnection(url)) {
            other.setAutoCommit(false);
            Jdbc.run(other, holder);

            Background<Object> writing = Background.run(() -> nodes.assertEvicts(OF_ONE, write));

            soon().until(writing::isDone);
            writing.join();
            other.rollback();
        }
    }

    @Test
    void writersWhoTakeTheSameRowsInTheSameOrderNeverDeadlock() {
        nodes.jdbc.update("update item set name = '0'");
        List<String> conditions = List.of("id = 101", "code = 'a'", "id in (101, 102)", "code in ('b', 'a')");
        String add = "update item set name = concat(cast(name as %s) + 1, '') where "
                .formatted(database.pick("int", "int", "signed"));

        Background.together(conditions.size(), writer -> {
            for (int i = 0; i < 50; i++) {
                nodes.transactions.executeWithoutResult(transaction -> {
                    nodes.jdbc.update("update item set owner_id = 1 where id = 101");
                    nodes.jdbc.update(add + conditions.get(writer));
                });
                nodes.queries.cached(OF_ONE);
            }
            return writer;
        });

        assertThat(nodes.queries.cached(OF_ONE)).containsExactly("100", "200");
    }

    @Test
    void aRowThatAnotherWriterMovesWhileAnUpdateWaitsEvictsItsNewOwner() throws SQLException {
        String update = "update item set name = ? where id = ?";
        untilPrecise(() -> nodes.jdbc.update(update, "x", 101));
        try (Connection mover = nodes.dataSource.getConnection()) {
            mover.setAutoCommit(false);
            Jdbc.run(mover, "update item set owner_id = 3 where id = 101");
            Gate beforeCommit = new Gate();
            Background<Object> renamer = Background.run(() -> nodes.transactions.executeWithoutResult(transaction -> {
                nodes.jdbc.update(update, "renamed", 101);
                beforeCommit.pass();
            }));
            String waiting = database.pick(
                    "select count(*) from information_schema.sessions where blocker_id is not null",
                    "select count(*) from pg_locks where not granted",
                    "select variable_value from information_schema.global_status"
                            + " where variable_name = 'innodb_row_lock_current_waits'");
            await().until(() -> direct.queryForObject(waiting, Integer.class) > 0);
            mover.commit();
            beforeCommit.awaitReached();
            assertThat(nodes.cache(OF_THREE)).containsExactly("d", "x");
            beforeCommit.open();
            renamer.join();
        }

        assertThat(nodes.queries.cached(OF_THREE)).containsExactly("d", "renamed");
    }
}
