package io.tagcache.jdbc.testing;

import io.tagcache.CacheTags;
import io.tagcache.TagsEvictedEvent;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.jdbc.internal.tags.SqlReport;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.context.ApplicationListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Two nodes on one Redis and one database: one that writes, and one that reads through its cache. */
public final class TwoNodes implements AutoCloseable {

    public final Node writer;
    public final Node reader;
    public final DataSource dataSource;
    public final JdbcTemplate jdbc;
    public final TransactionTemplate transactions;
    public final Queries queries;

    /** The tags of each eviction that the writer has made. */
    public final List<Set<String>> evictions = new CopyOnWriteArrayList<>();

    public TwoNodes(Node.Builder nodes) {
        reader = nodes.start();
        writer = nodes.start();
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

    /** Returns what the endpoints of the two nodes show of derived tags, the writer's first. */
    public List<SqlReport.Summary> report() {
        return Stream.of(writer, reader)
                .map(node -> (SqlReport.Summary) node.bean(DefaultTagCacheManager.class)
                        .derivedTags()
                        .source()
                        .report())
                .toList();
    }

    /** Returns whether a cached query on the reader is a hit. */
    public boolean hits(String sql, Object... parameters) {
        return Queries.hits(queries, sql, parameters);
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
