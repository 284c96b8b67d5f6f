package io.tagcache.jdbc.testing;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tagcache.CacheTags;
import io.tagcache.TagsEvictedEvent;
import io.tagcache.internal.actuate.TagCacheEndpoint;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.awaitility.core.ConditionFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Two nodes on one Redis and one database: one that writes, and one that reads through its cache. */
public final class TwoNodes implements AutoCloseable {

    private static final String PROBE = "select n from probe where id = 1";

    public final Node writer;
    public final Node reader;
    public final DataSource dataSource;
    public final JdbcTemplate jdbc;
    public final TransactionTemplate transactions;
    public final Queries queries;

    /** The tags of each eviction that the writer has made. */
    public final List<Set<String>> evictions = new CopyOnWriteArrayList<>();

    public TwoNodes(Node.Builder nodes) {
        this(nodes.start(), nodes.start());
    }

    public TwoNodes(Node reader, Node writer) {
        this.reader = reader;
        this.writer = writer;
        dataSource = writer.bean(DataSource.class);
        jdbc = writer.bean(JdbcTemplate.class);
        transactions = writer.bean(TransactionTemplate.class);
        queries = reader.bean(Queries.class);
        writer.context().addApplicationListener(ApplicationListener.forPayload((Object payload) -> {
            if (payload instanceof TagsEvictedEvent event) {
                evictions.add(event.tags());
            }
        }));
    }

    /** Describes a node with {@link Queries} on the database. */
    public static Node.Builder on(String url) {
        return Node.on(RedisServer.shared())
                .steady()
                .jdbc()
                .beans(Queries.class)
                .properties("spring.datasource.url=" + url, "spring.datasource.hikari.maximum-pool-size=3");
    }

    /** Waits for what a node does in the background within moments, such as reading the metadata. */
    public static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(Long.getLong("tagcache.test.soon", 20)));
    }

    /**
     * Waits until both nodes have read the metadata. Until then a read may not be cached and a write may evict
     * everything, either of which would hide a missed eviction.
     */
    public TwoNodes settle() {
        settle(reader, writer);
        settle(writer, reader);
        evictions.clear();
        return this;
    }

    /** Waits until a row that one node has cached survives the other's write to another row. They may be one node. */
    public static void settle(Node reader, Node writer) {
        Queries queries = reader.bean(Queries.class);
        soon().alias("precise tags").until(() -> {
            // A hit could be the other node's entry, which says nothing of this one.
            reader.manager().evictTags("sql:probe:1");
            queries.cached(PROBE);
            reader.awaitFills();
            writer.bean(JdbcTemplate.class).update("update probe set n = n + 1 where id = 2");
            return Queries.hits(queries, PROBE);
        });
    }

    /** Runs DDL on the writer, and waits until both nodes know of it. */
    public void alter(String... statements) {
        List.of(statements).forEach(jdbc::execute);
        settle();
    }

    /** Returns what the endpoints of the two nodes show of derived tags, the writer's first. */
    public List<JsonNode> report() {
        return Stream.of(writer, reader)
                .map(node -> new TagCacheEndpoint(node.bean(DefaultTagCacheManager.class)))
                .map(endpoint -> endpoint.read(null, null, null).getBody())
                .map(overview -> new ObjectMapper()
                        .findAndRegisterModules()
                        .valueToTree(overview)
                        .path("derivedTags"))
                .toList();
    }

    /** Returns the statements that either node's endpoint lists as treated coarsely. */
    public List<JsonNode> coarseStatements() {
        List<JsonNode> statements = new ArrayList<>();
        report().forEach(report -> report.required("coarseStatements").forEach(statements::add));
        return statements;
    }

    /** Returns whether a cached query on the reader is a hit. */
    public boolean hits(String sql, Object... parameters) {
        return Queries.hits(queries, sql, parameters);
    }

    /** Repeats a query on the reader until it is a hit, and returns its rows. */
    public List<String> cache(String sql, Object... parameters) {
        soon().alias("a hit of " + sql).until(() -> hits(sql, parameters));
        return queries.cached(sql, parameters);
    }

    /** Checks that the reader's cache gives what the database does. */
    public void assertFresh(String sql, Object... parameters) {
        assertThat(queries.cached(sql, parameters)).as(sql).isEqualTo(queries.uncached(sql, parameters));
    }

    /** Caches a query, and checks that the write changes its result, in the database and in the cache. */
    public void assertEvicts(String query, Work write) {
        List<String> before = cache(query);
        write.runUnchecked();
        List<String> cached = queries.cached(query);
        assertThat(queries.uncached(query))
                .as("the database's answer to " + query)
                .isNotEqualTo(before);
        assertThat(cached).as("the cache's answer to " + query).isEqualTo(queries.uncached(query));
    }

    /** Checks that a query stays cached through a write. That may be repeated, since its first runs may be coarse. */
    public void assertKeeps(String query, Work write) {
        soon().until(
                        () -> {
                            cache(query);
                            evictions.clear();
                            write.runUnchecked();
                            return hits(query)
                                    ? ""
                                    : query + " was evicted by " + evictions + ", with " + coarseStatements();
                        },
                        String::isEmpty);
        assertFresh(query);
    }

    /** Returns the tags that a cached query gets. */
    public Set<String> tagsOf(String sql, Object... parameters) {
        try (CacheTags.Recording recording = CacheTags.record()) {
            queries.cached(sql, parameters);
            return recording.tags();
        }
    }

    /** Runs a write, and returns all that it evicted. */
    public List<String> evictedBy(String sql, Object... parameters) {
        evictions.clear();
        jdbc.update(sql, parameters);
        return evictions.stream().flatMap(Set::stream).toList();
    }

    @Override
    public void close() {
        writer.close();
        reader.close();
    }
}
