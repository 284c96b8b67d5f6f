package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The tags that each kind of statement gets and evicts. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PrecisionTest {

    private static final String OWNER = "select name from owner where id = ?";

    @Parameter
    Database database;

    private TwoNodes nodes;

    @BeforeParameterizedClassInvocation
    void start(Database chosen) {
        String url = Shop.create(chosen);
        JdbcTemplate direct = Database.direct(url);
        direct.execute("insert into owner (id, name) values (1, 'Ann'), (2, 'Bob')");
        direct.execute("create table skipped_log (id int primary key)");
        nodes = new TwoNodes(TwoNodes.on(url).properties("tagcache.jdbc.ignored-tables[0]=public.Skipped_*"));
    }

    @AfterParameterizedClassInvocation
    void stop() {
        nodes.close();
    }

    @Test
    void aRowThatWasReadByKeySurvivesWritesToOtherRowsAndInserts() {
        nodes.hits(OWNER, 1);
        nodes.jdbc.update("update owner set name = ? where id = ?", "Bea", 2);
        nodes.jdbc.update("insert into owner (id) values (50)");
        nodes.jdbc.update("delete from owner where id in (50, 51)");
        assertThat(nodes.hits(OWNER, 1)).isTrue();

        nodes.jdbc.update("update owner set name = 'Amy' where id = 1");
        assertThat(nodes.queries.cached(OWNER, 1)).containsExactly("Amy");
    }

    @Test
    void anInsertWithAGeneratedKeyEvictsWhatWasNotFoundAndNothingElse() {
        String pet = "select name from pet where id = ?";
        nodes.jdbc.update("insert into pet (name) values ('Rex')");
        assertThat(nodes.queries.cached(pet, 1)).containsExactly("Rex");
        assertThat(nodes.queries.cached(pet, 2)).isEmpty();

        nodes.jdbc.update("insert into pet (name) values ('Tom')");

        assertThat(nodes.hits(pet, 1)).isTrue();
        assertThat(nodes.queries.cached(pet, 2)).containsExactly("Tom");
    }

    @Test
    void readsHaveTheDocumentedTags() {
        UUID token = UUID.fromString("0a000000-0000-4000-8000-00000000000b");
        assertThat(nodes.tagsOf(OWNER, 1)).containsOnly("sql", "sql:owner:1", "sql:owner:*");
        assertThat(nodes.tagsOf(OWNER, new BigDecimal("2.0"))).containsOnly("sql", "sql:owner:2", "sql:owner:*");
        assertThat(nodes.tagsOf("select * from owner where id in (1, 99)"))
                .containsOnly("sql", "sql:owner:1", "sql:owner:99", "sql:owner:*", "sql:owner:new");
        assertThat(nodes.tagsOf(
                        "select o.*, p.name from owner o left join pet p on p.owner_id = o.id\n\n\nwhere o.id = ?", 1))
                .containsOnly("sql", "sql:owner:1", "sql:owner:*", "sql:pet");
        assertThat(nodes.tagsOf("select * from owner where name = ?", "secret")).containsOnly("sql", "sql:owner");
        assertThat(nodes.tagsOf("select * from link where b = 2 and a = 1")).contains("sql:link:1,2");
        assertThat(nodes.tagsOf("select * from token where id = ?", token)).contains("sql:token:" + token);
        assertThat(nodes.tagsOf(database.quoted("select * from \"Order\" where \"Id\" = 3")))
                .contains("sql:order:3");
        assertThat(nodes.tagsOf("select * from code where id = 'a'")).containsOnly("sql", "sql:code");
        assertThat(nodes.tagsOf("select * from (with n as (select id from tree) select * from n) x"))
                .containsOnly("sql", "sql:tree");
        assertThat(nodes.tagsOf("select * from owner_pets")).containsOnly("sql", "sql:*");
        assertThat(nodes.tagsOf("select owner_name(1)")).containsOnly("sql", "sql:*");
        assertThat(nodes.tagsOf("select 1")).isEmpty();
    }

    @Test
    void writesEvictTheDocumentedTags() {
        assertThat(nodes.evictedBy("update owner set name = ? where id = ?", "secret", 9))
                .containsOnly("sql:*", "sql:owner", "sql:owner:9");
        assertThat(nodes.evictedBy("insert into tree (id) values (9)"))
                .containsOnly("sql:*", "sql:tree", "sql:tree:new");
        assertThat(nodes.evictedBy("update tree set name = 'x'")).containsOnly("sql:*", "sql:tree", "sql:tree:*");
        assertThat(nodes.evictedBy("delete from pet where id = 9"))
                .containsOnly("sql:*", "sql:pet", "sql:pet:9", "sql:visit", "sql:visit:*");
        assertThat(nodes.evictedBy("update audited set name = 'x' where id = 1"))
                .containsOnly("sql");
        assertThat(nodes.evictedBy("create table extra (id int)")).containsOnly("sql", "sql-schema");
    }

    @Test
    void anIgnoredTableGivesNoTagsAndEvictsNothing() {
        assertThat(nodes.tagsOf("select * from skipped_log")).isEmpty();
        assertThat(nodes.evictedBy("insert into skipped_log values (1)")).isEmpty();
    }

    @Test
    void sessionCommandsAndRollbacksEvictNothing() throws SQLException {
        nodes.evictions.clear();
        try (Connection connection = nodes.dataSource.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(database.pick("set schema public", "set search_path = public", "use shop"));
            connection.setAutoCommit(false);
            statement.execute("select * from owner where id = 1 for update");
            statement.execute("update owner set name = 'never'");
            connection.rollback();
        }
        assertThat(nodes.evictions).isEmpty();
    }

    @Test
    void theReportNamesCoarseStatementsWithoutTheirValuesAndTheTablesThatEvictMost() {
        for (int i = 0; i < 20; i++) {
            nodes.jdbc.update("update code set name = 'x'");
        }
        nodes.jdbc.update("update audited set name = 'secret' where id = 77");
        nodes.hits("select id from owner_pets where name = 'secret'");

        assertThat(nodes.report().get(0).at("/tables/0"))
                .hasToString("{\"table\":\"code\",\"evictions\":20,\"ofAllRows\":20}");
        assertThat(nodes.coarseStatements())
                .extracting(each -> tuple(
                        each.path("sql").asText(),
                        each.path("kind").asText(),
                        each.path("reason").asText()))
                .contains(
                        tuple("update audited set name = ? where id = ?", "write", "audited has a trigger"),
                        tuple("select id from owner_pets where name = ?", "read", "owner_pets is a view, or the like"));
    }

    @Test
    void whatOnlyThisDatabaseHasIsFollowed() {
        switch (database) {
            case H2 -> {
                nodes.jdbc.execute("create synonym keeper for owner");
                assertThat(nodes.tagsOf("select * from keeper where id = 1")).contains("sql:*");
                nodes.jdbc.execute("create table counted (id bigint generated by default as identity primary key)");
                assertThat(nodes.tagsOf("select * from counted where id = 1")).contains("sql:counted:1");
            }
            case POSTGRESQL -> {
                nodes.jdbc.execute("""
                        create table event (id bigint generated by default as identity primary key) partition by range (id);
                        create table event_low partition of event for values from (0) to (100);
                        create table animal (id int primary key); create table cat () inherits (animal);
                        create table ruled (id int primary key);
                        create rule copy as on insert to ruled do also update tally set n = 0;
                        create table private (id int primary key);
                        create policy own on private using (id in (select id from owner));
                        create materialized view names as select name from owner""");
                assertThat(nodes.tagsOf("select * from event where id = 1")).contains("sql:event:1");
                for (String table : new String[] {"event_low", "animal", "cat", "private", "names"}) {
                    assertThat(nodes.tagsOf("select * from " + table)).as(table).contains("sql:*");
                }
                for (String table : new String[] {"event_low", "cat", "ruled"}) {
                    assertThat(nodes.evictedBy("insert into " + table + " values (1)"))
                            .as(table)
                            .contains("sql");
                }
                assertThat(nodes.evictedBy("refresh materialized view names")).contains("sql");
            }
            case MARIADB -> {
                nodes.jdbc.execute("create table plain (id binary(16) primary key) engine = MyISAM");
                assertThat(nodes.tagsOf("select * from plain where id = ?", new byte[16]))
                        .contains("sql:plain:" + "00".repeat(16));
                nodes.hits("select count(*) from plain");
                nodes.transactions.executeWithoutResult(transaction -> {
                    nodes.jdbc.update("insert into plain values ('a')");
                    transaction.setRollbackOnly();
                });
                assertThat(nodes.queries.cached("select count(*) from plain")).containsExactly("1");
            }
        }
    }
}
