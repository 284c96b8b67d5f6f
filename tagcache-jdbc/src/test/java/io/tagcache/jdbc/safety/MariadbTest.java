package io.tagcache.jdbc.safety;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Jdbc;
import io.tagcache.jdbc.testing.Logs;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.Stack;
import io.tagcache.testing.Node;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The ways to write, and to hide metadata, that only MariaDB and MySQL have. */
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("io.tagcache.jdbc.testing.Database#mariadb")
class MariadbTest extends SharedShop {

    private static final String TRIGGERED = "select n from tally where id = 1";

    @Override
    protected void prepare(Node.Builder builder) {
        direct.batchUpdate(
                "create table plain (id int auto_increment primary key, name varchar(9)) engine = MyISAM",
                "insert into audited values (1, 'a')",
                "create procedure rename_all() update owner set name = concat(name, '!')",
                "create procedure late() begin select repeat('x', 70000); do get_lock('late', 60);"
                        + " do release_lock('late'); " + RENAME + "; end");
    }

    /** Returns the URL for a new user with these rights. */
    private String userWith(String name, String... rights) {
        String user = name + "@'127.0.0.1'";
        direct.execute("create or replace user " + user);
        List.of(rights).forEach(right -> direct.execute("grant " + right + " to " + user));
        return Database.as(name, url);
    }

    @Test
    void aSessionsCountsAreThoseOfTheApplicationsStatementsOnANodeThatHasJustStarted() throws SQLException {
        try (Node node = another().start();
                Connection connection = node.bean(DataSource.class).getConnection()) {
            Jdbc.run(connection, "call rename_all()");
            assertThat(Jdbc.value(connection, "select row_count()")).isEqualTo("2");

            Jdbc.run(connection, "select sql_calc_found_rows * from tally limit 1");
            assertThat(Jdbc.value(connection, "select found_rows()")).isEqualTo("2");

            Jdbc.run(connection, "insert ignore into audited values (1, 'b')");
            assertThat(Jdbc.value(connection, "select @@warning_count from dual"))
                    .isEqualTo("1");
        }
    }

    @Test
    void theQueryForOldRowsLeavesWhatTheSessionRemembersOfTheStatementBefore() throws SQLException {
        nodes.jdbc.update("insert into tree (id, name) values (1, 'a'), (2, 'b')");
        nodes.assertKeeps(
                "select id from tree where name = 'nobody'",
                () -> nodes.jdbc.update("update tree set name = 'x' where id = 1"));
        for (int round = 0; round < 20; round++) {
            try (Connection connection = nodes.dataSource.getConnection()) {
                Jdbc.run(connection, "update tree set name = 'round " + round + "' where id in (1, 2)");
                Jdbc.run(connection, "update tree set name = row_count() where id = 1");
                assertThat(Jdbc.value(connection, "select name from tree where id = 1"))
                        .isEqualTo("2");

                Jdbc.run(connection, "select sql_calc_found_rows * from tally limit 1");
                Jdbc.run(connection, "update tree set name = 'x' where id = 1");
                assertThat(Jdbc.value(connection, "select found_rows()")).isEqualTo("2");
            }
        }
    }

    @Test
    void aProcedureThatWritesAfterItsFirstResultEvictsAfterItsWrite() throws SQLException {
        try (Connection gate = DriverManager.getConnection(url);
                Connection connection = nodes.dataSource.getConnection()) {
            Jdbc.run(gate, "do get_lock('late', 0)");
            nodes.cache(NAME);
            try (Statement call = connection.createStatement()) {
                call.setFetchSize(1);
                call.execute("call late()");
                assertThat(nodes.cache(NAME)).containsExactly("old");

                Jdbc.run(gate, "do release_lock('late')");
                while (call.getMoreResults() || call.getUpdateCount() != -1) {
                    // The procedure has ended when its last result has come.
                }

                assertThat(nodes.queries.cached(NAME)).containsExactly("new");
            }
        }
    }

    @Test
    void aWriteToAMyIsamTableEvictsThoughItsTransactionRollsBack() {
        for (String write : List.of(
                "insert into plain (name) values ('a')",
                "insert /*! low_priority */ into plain set name = 'b'",
                "execute immediate 'insert into plain (name) values (''c'')'",
                "begin not atomic insert into plain (name) values ('d'); end")) {
            nodes.settle()
                    .assertEvicts(
                            "select count(*) from plain",
                            () -> nodes.transactions.executeWithoutResult(transaction -> {
                                nodes.jdbc.execute(write);
                                transaction.setRollbackOnly();
                            }));
        }
    }

    @Test
    void aPoolThatOnlyReadsDoesNotLendItsViewOfTriggersToOneThatWrites() {
        userWith("looker", "select on shop.*");
        // With Connector/J and credentials beside it, both pools have the very same URL.
        String bare = Stack.forConnectorJ(url).replace("user=root&", "");
        Node.Builder builder = another();
        Map.of("dataSource", "looker", "writing", "root")
                .forEach((name, user) -> Stack.with(builder, name, () -> {
                    HikariDataSource pool = Stack.hikari(bare);
                    pool.setUsername(user);
                    return pool;
                }));
        try (Node node = builder.start()) {
            Queries queries = node.bean(Queries.class);
            queries.cached("select name from audited where id = 1");
            soon().until(() -> Queries.hits(queries, TRIGGERED));
            JdbcTemplate writing = new JdbcTemplate(node.context().getBean("writing", DataSource.class));
            nodes.assertKeeps(NAME, () -> writing.update("update owner set name = 'x' where id = 2"));

            nodes.assertEvicts(TRIGGERED, () -> writing.update("update audited set name = 'b' where id = 1"));
        }
    }

    @Test
    void aCascadeToATableThatTheUserMayOnlyReadIsNotMissed() {
        String limited = userWith(
                        "deleter",
                        "select, delete, update, trigger on shop.owner",
                        "select, update, trigger on shop.probe",
                        "select on shop.pet")
                + "&metaExportedKeys=UseInformationSchema";
        nodes.jdbc.update("insert into owner (id) values (3)");
        nodes.jdbc.update("insert into pet (id, name, owner_id) values (3, 'Rex', 3)");
        try (Node node = another("spring.datasource.url=" + limited).start()) {
            awaitMetadata(node);

            nodes.settle()
                    .assertEvicts(
                            "select name from pet where id = 3",
                            () -> node.bean(JdbcTemplate.class).update("delete from owner where id = 3"));
        }
    }

    @Test
    void aTriggerThatTheUserMayNotListIsNotMissedAndTheWarningsAdviceWorks() {
        String limited = "spring.datasource.url=" + userWith("clerk", "select, insert, update, delete on shop.*");
        try (Logs logs = new Logs();
                Node node = another(limited).start()) {
            awaitMetadata(node);

            nodes.settle()
                    .assertEvicts(
                            TRIGGERED,
                            () -> node.bean(JdbcTemplate.class).update("update audited set name = 'c' where id = 1"));

            assertThat(logs.warningsWith("TRIGGER")).hasSize(1);
        }

        direct.execute("grant trigger on shop.* to clerk@'127.0.0.1'");
        try (Node node = another(limited).start()) {
            nodes.assertKeeps(
                    NAME, () -> node.bean(JdbcTemplate.class).update("update owner set name = 'x' where id = 2"));
        }
    }

    /** A node caches only when it has read the metadata. */
    private static void awaitMetadata(Node node) {
        soon().until(() -> Queries.hits(node.bean(Queries.class), "select n from probe where id = 3"));
    }
}
