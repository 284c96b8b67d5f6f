package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagcache.TagCache;
import io.tagcache.TagsEvictedEvent;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Gate;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.jdbc.core.JdbcTemplate;

/** When a connection evicts, and which loads on it may be cached. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CommitsTest {

    private static final String NAME = "select name from owner where id = 1";
    private static final String RENAME = "update owner set name = 'new' where id = 1";

    @Parameter
    Database database;

    private TwoNodes nodes;
    private TagCache cache;

    @BeforeParameterizedClassInvocation
    void start(Database chosen) {
        nodes = new TwoNodes(TwoNodes.on(Shop.create(chosen)));
        nodes.jdbc.update("insert into owner (id) values (1)");
        cache = nodes.writer.cache("names");
    }

    @AfterParameterizedClassInvocation
    void stop() {
        nodes.close();
    }

    @BeforeEach
    void cacheTheOldName() {
        nodes.jdbc.update("update owner set name = 'old'");
        assertThat(nodes.settle().cache(NAME)).containsExactly("old");
        nodes.evictions.clear();
    }

    private String name() {
        return nodes.queries.cached(NAME).get(0);
    }

    private static String nameOn(Connection connection) throws SQLException {
        try (Statement query = connection.createStatement();
                ResultSet row = query.executeQuery(NAME)) {
            return row.next() ? row.getString(1) : null;
        }
    }

    private static void run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @Test
    void aTransactionEvictsOnceAtItsCommitWithItsNamedTags() {
        nodes.jdbc.update("insert into tree (id) values (49)");
        nodes.cache("select name from tree where id = 49");
        nodes.evictions.clear();
        nodes.transactions.executeWithoutResult(transaction -> {
            for (int i = 0; i < 50; i++) {
                nodes.jdbc.update("update tree set name = 'x' where id = ?", i);
            }
            nodes.jdbc.update(RENAME);
            nodes.writer.manager().evictTags("named");
            assertThat(nodes.evictions).isEmpty();
        });

        assertThat(nodes.evictions).hasSize(1);
        assertThat(nodes.evictions.get(0)).contains("named", "sql:owner:1", "sql:tree:49");
        assertThat(name()).isEqualTo("new");
    }

    @Test
    void pastSomeThousandsOfRowsTheTableIsEvictedInTheirPlace() throws SQLException {
        nodes.jdbc.batchUpdate(
                "insert into owner (id) values (?)",
                IntStream.rangeClosed(2, 2500).mapToObj(id -> new Object[] {id}).toList());
        nodes.evictions.clear();
        try (Connection connection = nodes.dataSource.getConnection();
                PreparedStatement update = connection.prepareStatement("update owner set name = 'new' where id = ?")) {
            connection.setAutoCommit(false);
            for (int id = 2500; id > 0; id--) {
                update.setInt(1, id);
                update.addBatch();
            }
            update.executeBatch();
            connection.commit();
        }
        assertThat(nodes.evictions)
                .singleElement()
                .satisfies(tags -> assertThat(tags).containsOnly("sql:*", "sql:owner"));
        assertThat(name()).isEqualTo("new");
        nodes.jdbc.update("delete from owner where id > 1");
    }

    @Test
    void aLoadThatAWriteOvertakesIsNotCached() {
        Gate gate = new Gate();
        Queries own = nodes.reader.bean(Queries.class);
        TagCache other = nodes.reader.cache("names");
        CompletableFuture<List<String>> slow =
                CompletableFuture.supplyAsync(() -> other.get("slow", () -> gate.passWith(own.uncached(NAME))));
        gate.awaitReached();
        nodes.jdbc.update(RENAME);
        gate.open();

        assertThat(slow.join()).containsExactly("old");
        assertThat(other.get("slow", () -> own.uncached(NAME))).containsExactly("new");
    }

    @Test
    void aLoadThatSeesUncommittedWritesIsNotCached() throws SQLException {
        try (Connection connection = nodes.dataSource.getConnection()) {
            connection.setAutoCommit(false);
            run(connection, RENAME);
            assertThat(cache.get("uncommitted", () -> nameOn(connection))).isEqualTo("new");
            connection.rollback();
        }
        assertThat(cache.get("uncommitted")).isNull();
    }

    @Test
    void aLoadThatReadsAnOldSnapshotIsNotCached() throws SQLException {
        try (Connection connection = nodes.dataSource.getConnection()) {
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            connection.setAutoCommit(false);
            nameOn(connection);
            nodes.jdbc.update(RENAME);
            assertThat(cache.get("snapshot", () -> nameOn(connection))).isEqualTo("old");
            connection.commit();
        }
        assertThat(cache.get("snapshot")).isNull();
    }

    @Test
    void aLoadUnderReadUncommittedIsNotCached() throws SQLException {
        try (Connection connection = nodes.dataSource.getConnection()) {
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
            assertThat(cache.get("dirty", () -> nameOn(connection))).isEqualTo("old");
        }
        assertThat(cache.get("dirty")).isNull();
    }

    @Test
    void aLoadThatWritesIsNotCachedSinceNoQueryTagsWhatItWrote() {
        cache.get("created", () -> nodes.jdbc.update("insert into tree (id) values (7000)"));

        assertThat(cache.get("created")).isNull();
    }

    @Test
    void writesThroughAnUpdatableResultSetEvict() throws SQLException {
        try (Connection connection = nodes.dataSource.getConnection();
                Statement query = connection.createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE);
                ResultSet rows = query.executeQuery("select id, name from owner")) {
            rows.next();
            rows.updateString(2, "new");
            rows.updateRow();
            assertThat(name()).isEqualTo("new");
        }
    }

    @Test
    void everyWayBackToTheConnectionLeadsToTheFollowedOne() throws SQLException {
        try (Connection connection = nodes.dataSource.getConnection();
                Statement query = connection.createStatement();
                ResultSet rows = query.executeQuery(NAME)) {
            assertThat(rows.getStatement()).isSameAs(query);
            assertThat(List.of(
                            query.getConnection(),
                            connection.getMetaData().getConnection(),
                            connection.unwrap(Connection.class)))
                    .allSatisfy(found -> assertThat(found).isSameAs(connection));
            assertThat(nodes.dataSource.unwrap(DataSource.class)).isSameAs(nodes.dataSource);
        }
        assertThat(nodes.evictions).isEmpty();
    }

    @Test
    void whatIsWrittenThroughTheDriversOwnConnectionIsEvicted() throws Exception {
        Class<?> driver = Class.forName(database.pick(
                "org.h2.jdbc.JdbcConnection", "org.postgresql.PGConnection", "org.mariadb.jdbc.Connection"));
        try (Connection connection = nodes.dataSource.getConnection()) {
            run((Connection) connection.unwrap(driver), RENAME);
        }
        assertThat(name()).isEqualTo("new");
    }

    @Test
    void closingWithoutACommitEvictsSinceSomeDriversCommitThen() throws SQLException {
        try (Connection connection = nodes.dataSource.getConnection()) {
            connection.setAutoCommit(false);
            run(connection, RENAME);
        }
        assertThat(nodes.hits(NAME)).isFalse();
    }

    @Test
    void ddlThatCommitsTheWritesBeforeItEvictsThemThoughARollbackFollows() throws SQLException {
        try (Connection connection = nodes.dataSource.getConnection()) {
            connection.setAutoCommit(false);
            run(connection, RENAME);
            run(connection, "create table scratch (id int)");
            connection.rollback();
        }
        assertThat(name()).isEqualTo(database.pick("new", "old", "new"));
    }

    @Test
    void aStatementThatIsNotUnderstoodFailsAsTheDatabaseSays() {
        assertThatThrownBy(() -> nodes.jdbc.execute("update owner set ) ( '")).hasCauseInstanceOf(SQLException.class);
    }

    @Test
    void aTriggerThatAnotherNodeAddsJustBeforeAWriteRunsIsNoticedAfterItsCommit() throws SQLException {
        String tally = "select n from tally where id = 1";
        nodes.jdbc.update("insert into code values ('a', 'a')");
        try (Connection connection = nodes.dataSource.getConnection();
                PreparedStatement update = connection.prepareStatement("update code set name = 'b'")) {
            update.addBatch();
            nodes.reader.bean(JdbcTemplate.class).execute(Shop.addTrigger(database, "code"));
            List<String> before = nodes.queries.cached(tally);
            update.executeBatch();
            assertThat(nodes.queries.cached(tally)).isNotEqualTo(before);
        }
    }

    @Test
    void aListenerForEvictionsMayWriteToTheDatabase() {
        ApplicationListener<PayloadApplicationEvent<Object>> audit = ApplicationListener.forPayload(payload -> {
            if (payload instanceof TagsEvictedEvent) {
                nodes.jdbc.update("update tally set n = n + 1 where id = 2");
            }
        });
        nodes.writer.context().addApplicationListener(audit);
        nodes.jdbc.update(RENAME);
        nodes.writer.context().removeApplicationListener(audit);

        assertThat(nodes.queries.cached("select n from tally where id = 2")).containsExactly("1");
    }
}
