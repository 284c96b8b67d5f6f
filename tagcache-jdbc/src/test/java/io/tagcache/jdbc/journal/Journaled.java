package io.tagcache.jdbc.journal;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tagcache.internal.actuate.TagCacheEndpoint;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.springframework.jdbc.core.JdbcTemplate;

/** A database of owners and pets that is written from outside, and checks of what nodes serve from it. */
final class Journaled {

    static final String INSTALL = "tagcache.jdbc.journal.install=true";
    static final String NAME = "select name from owner where id = 1";
    static final String RENAME = "update owner set name = concat(name, '+') where id = 1";

    final String url;
    final JdbcTemplate outside;

    Journaled(Database database) {
        url = database.fresh();
        outside = Database.direct(url);
        outside.batchUpdate(
                "create table owner (id int primary key, name varchar(200), slug varchar(20))",
                "create table pet (id bigint primary key, owner_id int, name varchar(200),"
                        + " foreign key (owner_id) references owner (id) on delete cascade)",
                "create table keyless (n int)",
                "insert into owner values (1, 'Ann', 'ann'), (2, 'Bob', 'bob'), (3, 'Cy', 'cy')",
                "insert into pet values (1, 1, 'Rex'), (2, 2, 'Tom'), (3, 3, 'Jo')");
    }

    /** They evict while they start, which waits for one lease on a new Redis. */
    Node.Builder nodes() {
        return TwoNodes.on(url).properties("tagcache.near.lease=1s");
    }

    int size() {
        return outside.queryForObject("select count(*) from tagcache_journal", Integer.class);
    }

    void awaitEmpty() {
        soon().alias("an empty journal").until(() -> size() == 0);
    }

    /** Repeats a query until it is a hit, and returns what that hit gave. */
    static List<String> hit(Node node, String sql) {
        Queries queries = node.bean(Queries.class);
        return soon().alias("a hit of " + sql)
                .until(
                        () -> {
                            int loads = queries.loads();
                            List<String> rows = queries.cached(sql);
                            node.awaitFills();
                            return queries.loads() == loads ? rows : null;
                        },
                        rows -> rows != null);
    }

    /** Checks that a write changes a cached result, and that the journal has evicted that by the time it is empty. */
    void assertEvicts(Node node, String sql, Runnable write) {
        List<String> before = hit(node, sql);
        write.run();
        awaitEmpty();
        assertThat(hit(node, sql))
                .isEqualTo(node.bean(Queries.class).uncached(sql))
                .isNotEqualTo(before);
    }

    /** Checks that a result stays cached through a write. That is repeated, since a busy machine can cause a miss. */
    void assertKeeps(Node node, String sql, String write) {
        soon().alias("a write that keeps " + sql).until(() -> {
            hit(node, sql);
            outside.execute(write);
            awaitEmpty();
            return Queries.hits(node.bean(Queries.class), sql);
        });
    }

    /** Checks the promise itself: a second after a write, the very first read is right, whatever the journal is doing. */
    static void assertFreshAfterOneSecond(Node node, String sql, Runnable write) {
        List<String> before = hit(node, sql);
        write.run();
        waitOneSecond();
        Queries queries = node.bean(Queries.class);
        assertThat(queries.cached(sql)).isEqualTo(queries.uncached(sql)).isNotEqualTo(before);
    }

    static void waitOneSecond() {
        long due = System.nanoTime() + Duration.ofSeconds(1).toNanos();
        while (due - System.nanoTime() > 0) {
            LockSupport.parkNanos(due - System.nanoTime());
        }
    }

    /** Returns what the endpoint shows of the node's first data source. */
    static JsonNode report(Node node) {
        Object body = new TagCacheEndpoint(node.bean(DefaultTagCacheManager.class))
                .journal("journal")
                .getBody();
        return new ObjectMapper().valueToTree(body).required("dataSources").get(0);
    }
}
