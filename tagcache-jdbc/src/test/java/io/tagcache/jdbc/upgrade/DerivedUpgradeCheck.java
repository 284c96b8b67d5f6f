package io.tagcache.jdbc.upgrade;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.ReleasedBuild;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Run by {@code scripts/upgrade-test}, which builds the released commits. Its name keeps it out of the test suite. */
class DerivedUpgradeCheck {

    private static final String NAME = "select name from owner where id = 1";
    private static final String TREE = "select name from tree where id = 1";

    /** Each query, with writes that change its result when they run in this order. */
    private static final Map<String, List<String>> CASES = Map.of(
            NAME,
            List.of(
                    "update owner set name = 'a' where id = 1",
                    "update owner set name = 'b' where email = 'one'",
                    "update owner set name = 'c'",
                    "merge into owner (id, name) key (id) values (1, 'old')"),
            "select name from owner where email = 'one'",
            List.of("update owner set name = 'a' where id = 1", "update owner set name = 'old' where email = 'one'"),
            "select id from owner where id = 9",
            List.of("insert into owner (id) values (9)", "delete from owner where id = 9"),
            "select count(*) from pet where owner_id = 2",
            List.of(
                    "insert into pet (id, owner_id) values (5, 2)",
                    "update pet set owner_id = 1 where id = 5",
                    "update pet set owner_id = 2 where id = 5",
                    "delete from pet where id = 5"),
            "select o.id, p.name from pet p left join owner o on o.id = p.owner_id where p.id = 1",
            List.of("update owner set id = 7 where id = 3", "update owner set id = 3 where id = 7"),
            "select name from owner_pets where id = 3",
            List.of("update owner set name = 'a' where id = 3", "update owner set name = 'old' where id = 3"),
            "select owner_name(1)",
            List.of("update owner set name = 'a' where id = 1", "update owner set name = 'old' where id = 1"),
            "select n from tally where id = 2",
            List.of("call bump_all()"));

    private final ReleasedBuild build = new ReleasedBuild("63539e6");
    private final String url = Shop.create(Database.H2);
    private final Queries database = new Queries(Database.direct(url));
    private Server server;
    private Node.Builder nodes;

    @BeforeEach
    void serveTheDatabase() throws SQLException {
        Database.direct(url)
                .batchUpdate(
                        "insert into owner values (1, 'old', 'one'), (2, 'old', 'two'), (3, 'old', 'three')",
                        "insert into pet values (1, 'Rex', 3)",
                        "insert into tree (id, name) values (1, 'old'), (2, 'old')");
        int port = RedisServer.freePort();
        server = Server.createTcpServer("-tcpPort", String.valueOf(port)).start();
        nodes = TwoNodes.on(url.replace("h2:mem:", "h2:tcp://127.0.0.1:" + port + "/mem:"))
                .withoutProperty("tagcache.near.lease")
                .beans(SqlCommands.class);
    }

    @AfterEach
    void stop() {
        server.stop();
    }

    private NodeProcess startReleased() {
        NodeProcess released = build.forkWithDerivedTags(nodes);
        assertThat(released.call("version")).startsWith(build.directory().toString());
        return released;
    }

    private Node startCurrent() {
        Node node = nodes.start();
        soon().until(() -> Queries.hits(node.bean(Queries.class), "select n from probe where id = 3"));
        return node;
    }

    private static UnaryOperator<String> commandsOf(Node node) {
        return node.bean(SqlCommands.class)::run;
    }

    private static void cache(UnaryOperator<String> node, String query) {
        soon().alias("a hit of " + query)
                .until(() -> node.apply("hits " + query).equals("true"));
    }

    private void assertFresh(UnaryOperator<String> node, String query, String after) {
        assertThat(node.apply("read " + query))
                .as("%s after %s", query, after)
                .isEqualTo(database.uncached(query).toString());
    }

    @Test
    void eachVersionsWritesEvictTheOthersEntries() {
        try (Node current = startCurrent();
                NodeProcess released = startReleased()) {
            List<UnaryOperator<String>> both = List.of(released::call, commandsOf(current));
            for (UnaryOperator<String> loader : both) {
                for (UnaryOperator<String> writer : both) {
                    CASES.forEach((query, writes) -> writes.forEach(write -> {
                        current.manager()
                                .getCacheNames()
                                .forEach(name -> current.cache(name).clear());
                        cache(loader, query);
                        both.forEach(node -> cache(node, query));
                        List<String> before = database.uncached(query);

                        assertThat(writer.apply("write " + write)).isEqualTo("done");

                        assertThat(database.uncached(query)).as(write).isNotEqualTo(before);
                        both.forEach(node -> assertFresh(node, query, write));
                    }));
                }
            }
        }
    }

    @Test
    void aTableThatOnlyTheReleasedNodeHasReadIsEvictedFromTheMomentThatItJoins() {
        try (Node current = startCurrent()) {
            JdbcTemplate jdbc = current.bean(JdbcTemplate.class);
            jdbc.update("update tree set name = 'alone' where id = 1");
            try (NodeProcess released = startReleased()) {
                for (String query :
                        List.of(TREE, "select name from tree", "select count(*) from tree where name = 'b'")) {
                    for (String name : List.of("b", "c")) {
                        cache(released::call, query);
                        jdbc.update("update tree set name = ? where id = 1", name);
                        assertFresh(released::call, query, "the name " + name);
                    }
                }
            }
        }
    }

    @ParameterizedTest(name = "killed: {0}")
    @ValueSource(booleans = {false, true})
    void whatTheReleasedNodeStoredIsNotStaleAfterItHasLeft(boolean killed) {
        String later = "select name from tree where id = 2";
        try (Node current = startCurrent();
                NodeProcess released = startReleased()) {
            Queries queries = current.bean(Queries.class);
            Supplier<List<String>> composed = () -> current.cache("pages").get("page", () -> queries.cached(later));
            cache(released::call, TREE);
            cache(released::call, later);
            soon().until(() -> composed.get() != null && current.cache("pages").get("page") != null);

            if (killed) {
                released.kill();
            } else {
                released.stop();
            }

            JdbcTemplate jdbc = current.bean(JdbcTemplate.class);
            jdbc.update("update tree set name = 'at once' where id = 1");
            assertThat(queries.cached(TREE)).containsExactly("at once");

            awaitPrecision(current);
            jdbc.update("update tree set name = 'later' where id = 2");
            assertThat(composed.get()).containsExactly("later");
            assertThat(queries.cached(later)).containsExactly("later");
        }
    }

    @Test
    void whatTheReleasedNodeStoredIsNotStaleIfItLeftBeforeAnyOtherStarted() {
        try (NodeProcess released = startReleased()) {
            cache(released::call, TREE);
            cache(released::call, NAME);
            released.stop();
        }
        try (Node current = startCurrent()) {
            current.bean(JdbcTemplate.class).update("update tree set name = 'new' where id = 1");
            assertFresh(commandsOf(current), TREE, "the first write");

            awaitPrecision(current);
            current.bean(JdbcTemplate.class).update("update owner set name = 'new' where id = 1");
            assertFresh(commandsOf(current), NAME, "a later write");
        }
    }

    /** Waits until the node no longer evicts whole tables for the sake of a released one. */
    private static void awaitPrecision(Node node) {
        Queries queries = node.bean(Queries.class);
        String query = "select a from link where name = 'kept'";
        AtomicInteger ids = new AtomicInteger();
        await().until(() -> {
            queries.cached(query);
            node.bean(JdbcTemplate.class).update("insert into link values (?, 0, 'other')", ids.incrementAndGet());
            return Queries.hits(queries, query);
        });
    }
}
