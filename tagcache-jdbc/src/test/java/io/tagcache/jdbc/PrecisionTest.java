package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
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

    @BeforeEach
    void settle() {
        nodes.settle();
    }

    /** Returns a query's tags, less those that every derived entry has. */
    private List<String> tagsOf(String sql, Object... parameters) {
        nodes.cache(sql, parameters);
        return nodes.tagsOf(sql, parameters).stream()
                .filter(tag -> !tag.equals("sql") && !tag.startsWith("sql-watched"))
                .toList();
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
        assertThat(tagsOf(OWNER, 1)).containsOnly("sql:owner", "sql:owner:1");
        assertThat(tagsOf(OWNER, new BigDecimal("2.0"))).containsOnly("sql:owner", "sql:owner:2");
        assertThat(tagsOf("select * from owner where id in (1, 99)"))
                .containsOnly("sql:owner", "sql:owner:1", "sql:owner:99", "sql:owner:new");
        assertThat(tagsOf("select * from tree where parent = ?", 7))
                .containsOnly("sql:tree", "sql:tree:parent=7", "sql:tree:parent=?");
        assertThat(tagsOf("select * from tree where name = ?", "secret"))
                .anyMatch(tag -> tag.matches("sql:tree:name=~[0-9a-f]+"))
                .noneMatch(tag -> tag.contains("secret"));
        assertThat(tagsOf("select * from tree")).containsOnly("sql:tree", "sql:tree:rows");
        assertThat(tagsOf("select * from link where b = 2 and a = 1")).contains("sql:link:1,2");
        assertThat(tagsOf("select * from token where id = ?", token)).contains("sql:token:" + token);
        assertThat(tagsOf(database.quoted("select * from \"Order\" where \"Id\" = 3")))
                .contains("sql:order:3");
        assertThat(tagsOf("select * from owner_pets"))
                .contains("sql:owner", "sql:pet")
                .doesNotContain("sql:*");
        assertThat(tagsOf("select 1")).isEmpty();
    }

    @Test
    void writesEvictTheDocumentedTags() {
        assertThat(nodes.evictedBy("insert into tally values (7, 0)"))
                .as("a table that nobody reads")
                .noneMatch(tag -> tag.startsWith("sql:tally"));
        nodes.cache("select * from tally where id = 1");
        nodes.cache("select * from visit");

        assertThat(nodes.evictedBy("update tally set n = ? where id = ?", 5, 7))
                .contains("sql:tally:rows", "sql:tally:7")
                .doesNotContain("sql:tally");
        assertThat(nodes.evictedBy("update tally set n = 5 where id = 99"))
                .as("no row")
                .isEmpty();
        assertThat(nodes.evictedBy("truncate table visit")).containsOnly("sql:visit", "sql:*");
        assertThat(nodes.evictedBy("call bump_all()")).containsOnly("sql");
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
        nodes.cache("select * from code");
        for (int i = 0; i < 20; i++) {
            nodes.jdbc.update("insert into code values (?, 'x')", "c" + i);
        }
        nodes.jdbc.execute("call bump_all() /* secret */");

        assertThat(nodes.report().get(0).at("/tables/0"))
                .hasToString("{\"table\":\"code\",\"evictions\":20,\"ofAllRows\":0}");
        assertThat(nodes.coarseStatements())
                .anyMatch(each -> each.path("sql").asText().startsWith("call bump_all")
                        && each.path("kind").asText().equals("write"))
                .noneMatch(each -> each.toString().contains("secret"));
    }

    private void assertEvicts(String query, String write) {
        nodes.settle().assertEvicts(query, () -> nodes.jdbc.execute(write));
    }

    @Test
    void whatOnlyThisDatabaseHasIsFollowed() {
        switch (database) {
            case H2 -> {
                nodes.alter(
                        "create synonym keeper for owner",
                        "create table counted (id bigint generated by default as identity primary key)");
                String synonym = "select name from keeper where id = 2";
                nodes.hits(synonym);
                nodes.hits(synonym);
                nodes.jdbc.update("update owner set name = 'kept' where id = 2");
                assertThat(nodes.queries.cached(synonym)).containsExactly("kept");
                assertEvicts("select name from owner where id = 2", "update keeper set name = 'Bob' where id = 2");
                assertThat(tagsOf("select * from counted where id = 1")).contains("sql:counted:1");
            }
            case POSTGRESQL -> {
                nodes.alter("""
                        create table animal (id int primary key); create table cat () inherits (animal);
                        create table ruled (id int primary key); create table copied (id int);
                        create rule copy as on insert to ruled do also insert into copied values (new.id);
                        create table private (id int primary key);
                        create policy own on private using (id in (select id from owner));
                        alter table private enable row level security""");
                assertEvicts("select * from animal where id = 1", "insert into cat values (1)");
                assertEvicts("select * from cat where id = 1", "delete from animal where id = 1");
                assertEvicts("select * from copied", "insert into ruled values (1)");
                assertThat(tagsOf("select * from private")).containsAnyOf("sql:*", "sql:owner");
            }
            case MARIADB -> {
                nodes.alter("create table plain (id binary(16) primary key) engine = MyISAM");
                assertThat(tagsOf("select * from plain where id = ?", new byte[16]))
                        .contains("sql:plain:" + "00".repeat(16));
            }
        }
    }
}
