package io.tagcache.jdbc.safety;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.Stack;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.jdbc.testing.Wiretap;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Reading the database's metadata never gets in the way of the application's statements. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class MetadataTest {

    private static final String NAME = "select name from owner where id = 1";
    private static final String RENAME = "update owner set name = 'new' where id = 1";

    @Parameter
    Database database;

    private String url;
    private Wiretap wire;

    @BeforeEach
    void createTheShop() {
        url = Shop.create(database);
        Database.direct(url).update("insert into owner (id, name) values (1, 'old')");
        wire = new Wiretap(url);
    }

    private Node.Builder tapped() {
        return Stack.with(TwoNodes.on(url), wire::pool);
    }

    @Test
    void aNodesFirstTransactionSendsOnlyItsOwnStatements() {
        List<String> statements = List.of(NAME, RENAME, "select bump()", "select * from owner_pets", "call bump_all()");
        try (Node node = tapped().start()) {
            wire.forget();

            node.bean(TransactionTemplate.class)
                    .executeWithoutResult(transaction -> statements.forEach(node.bean(JdbcTemplate.class)::execute));

            assertThat(wire.sentBy(Thread.currentThread())).isEqualTo(statements);
        }
    }

    @Test
    void theMetadataOfManyTablesIsReadOnceAndByNoCaller() {
        // The servers take seconds to create a thousand.
        int tables = database == Database.H2 ? 1000 : 100;
        Database.direct(url)
                .batchUpdate(IntStream.range(0, tables)
                        .mapToObj(table -> "create table many_" + table + " (id int primary key)")
                        .toArray(String[]::new));
        try (Node node = tapped().start()) {
            TwoNodes.settle(node, node);
            Queries queries = node.bean(Queries.class);
            wire.forget();

            List<Thread> callers = Background.together(4, caller -> {
                for (int table = 0; table < tables; table++) {
                    queries.cached("select id from many_" + table + " where id = " + caller);
                }
                return Thread.currentThread();
            });

            assertThat(callers)
                    .allSatisfy(caller -> assertThat(wire.sentBy(caller))
                            .hasSize(tables)
                            .allMatch(sql -> sql.startsWith("select id from many_")));
            assertThat(wire.requests().stream().filter(request -> !callers.contains(request.thread())))
                    .as("look-ups in the background")
                    .hasSizeLessThan(tables);
        }
    }

    @Test
    void afterALockTimeoutTheMetadataIsSoonReadAgainAndNothingIsStaleMeanwhile() {
        List<String> own = List.of(NAME, RENAME);
        wire.timeOut(text -> !own.contains(text));
        try (TwoNodes nodes = new TwoNodes(tapped())) {
            assertThat(nodes.queries.cached(NAME)).containsExactly("old");
            nodes.jdbc.update(RENAME);
            assertThat(nodes.queries.cached(NAME)).containsExactly("new");
            soon().until(() -> wire.requests().stream().anyMatch(request -> !own.contains(request.text())));

            wire.timeOut(text -> false);

            nodes.settle().assertKeeps(NAME, () -> nodes.jdbc.update("update owner set name = 'x' where id = 2"));
        }
    }

    @Test
    void aPoolOfOneConnectionIsEnough() {
        Node.Builder builder = TwoNodes.on(url)
                .properties(
                        "spring.datasource.hikari.maximum-pool-size=1",
                        "spring.datasource.hikari.connection-timeout=5000");
        try (TwoNodes nodes = new TwoNodes(builder)) {
            Queries own = nodes.writer.bean(Queries.class);
            nodes.transactions.executeWithoutResult(transaction -> {
                nodes.jdbc.update(RENAME);
                assertThat(own.cached(NAME)).containsExactly("new");
            });
            nodes.jdbc.execute("create table later (id int primary key, name varchar(9))");
            nodes.jdbc.update("insert into later values (1, 'a'), (2, 'b')");

            String byName = "select id from later where name = 'a'";
            nodes.settle().assertKeeps(byName, () -> nodes.jdbc.update("update later set name = 'c' where id = 2"));
            nodes.assertEvicts(byName, () -> nodes.jdbc.update("update later set name = 'd' where id = 1"));
        }
    }

    @Test
    void aFunctionThatIsMadeFromOutsideAfterStartUpIsNotTakenForHarmless() {
        try (TwoNodes nodes = new TwoNodes(TwoNodes.on(url)).settle()) {
            Database.direct(url)
                    .batchUpdate(
                            database.pick(
                                    "create alias later_bump for '" + Shop.class.getName() + ".bump'",
                                    "create function later_bump() returns int language sql as 'select bump()'",
                                    "create function later_bump() returns int return bump()"),
                            database.pick(
                                    "create alias later_name for '" + Shop.class.getName() + ".ownerName'",
                                    "create function later_name(int) returns text stable language sql as"
                                            + " 'select owner_name($1)'",
                                    "create function later_name(k int) returns text reads sql data"
                                            + " return owner_name(k)"));

            nodes.assertEvicts("select n from tally where id = 2", () -> nodes.jdbc.execute("select later_bump()"));

            assertThat(nodes.queries.cached("select later_name(1)")).containsExactly("old");
            nodes.settle().jdbc.update(RENAME);
            assertThat(nodes.queries.cached("select later_name(1)")).containsExactly("new");
        }
    }

    @Test
    void aViewThatIsMadeFromOutsideAfterStartUpIsNotTakenForATable() {
        try (TwoNodes nodes = new TwoNodes(TwoNodes.on(url)).settle()) {
            Database.direct(url).execute("create view later as select id, name from owner");
            String query = "select name from later where id = 1";
            assertThat(nodes.queries.cached(query)).containsExactly("old");

            nodes.jdbc.update(RENAME);

            assertThat(nodes.queries.cached(query)).containsExactly("new");
            nodes.assertEvicts(query, () -> nodes.jdbc.update("update owner set name = 'newer' where id = 1"));
        }
    }
}
