package io.tagcache.jdbc;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import io.tagcache.TagsEvictedEvent;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

@Tag("slow")
class ImportTest {

    private static final int ROWS = 1_000_000;
    private static final int BATCH = 1000;

    /** All statements but the last match no row, so that the database itself keeps nothing in this small heap. */
    @Test
    void aTransactionOverAMillionRowsFitsInASmallHeapAndEvictsOnce() {
        try (NodeProcess node = Node.local().jdbc().beans(Importer.class).fork("-Xmx48m")) {
            assertThat(node.call("import")).isEqualTo("1 eviction, then x");
        }
    }

    @Test
    void aTransactionWhoseConnectionIsCommittedAfterEachBatchFitsInASmallHeapToo() {
        try (NodeProcess node =
                Node.local().jdbc().beans(CommittingImporter.class).fork("-Xmx48m")) {
            assertThat(node.call("import")).isEqualTo("before, then after");
        }
    }

    /** A JTA transaction's connections are closed before it commits. */
    @Test
    void aTransactionThatClosesAConnectionAfterEachBatchFitsInASmallHeapToo() {
        try (NodeProcess node = Node.local().jdbc().beans(ClosingImporter.class).fork("-Xmx48m")) {
            assertThat(node.call("import")).isEqualTo("before, then after");
        }
    }

    static class Importer implements NodeProcess.Commands {

        private final JdbcTemplate jdbc;
        private final TransactionTemplate transactions;
        private final TagCache cache;
        private final AtomicInteger evictions = new AtomicInteger();

        Importer(JdbcTemplate jdbc, TransactionTemplate transactions, TagCacheManager manager) {
            this.jdbc = jdbc;
            this.transactions = transactions;
            this.cache = manager.getCache("names");
        }

        @EventListener(TagsEvictedEvent.class)
        void evicted() {
            evictions.incrementAndGet();
        }

        private String lastName() {
            return cache.get(
                    "last",
                    () -> jdbc.queryForObject("select max(name) from item where id = ?", String.class, ROWS - 1));
        }

        @Override
        public String run(String command) {
            jdbc.execute("create table item (id int primary key, name varchar(9))");
            await().until(() -> lastName() == null && cache.get("last") != null);
            evictions.set(0);
            transactions.executeWithoutResult(transaction -> {
                for (int first = 0; first < ROWS; first += BATCH) {
                    List<Object[]> ids = IntStream.range(first, first + BATCH)
                            .mapToObj(id -> new Object[] {id})
                            .toList();
                    jdbc.batchUpdate("update item set name = 'x' where id = ?", ids);
                    jdbc.batchUpdate("insert into item (id) select id from item where id = ?", ids);
                    for (Object[] id : ids.subList(0, BATCH / 10)) {
                        jdbc.queryForList("select name from item where id = ?", id);
                    }
                }
                jdbc.update("insert into item values (?, 'x')", ROWS - 1);
            });
            return evictions + " eviction, then " + lastName();
        }
    }

    static class CommittingImporter implements NodeProcess.Commands {
        private final JdbcTemplate jdbc;
        private final TransactionTemplate transactions;
        private final TagCache cache;

        CommittingImporter(JdbcTemplate jdbc, TransactionTemplate transactions, TagCacheManager manager) {
            this.jdbc = jdbc;
            this.transactions = transactions;
            this.cache = manager.getCache("names");
        }

        /** Gives the cached name of a row, and what the transaction reads once it has changed that row last of all. */
        @Override
        public String run(String command) {
            jdbc.execute("create table item (id int primary key, name varchar(9))");
            jdbc.update("insert into item values (-1, 'before')");
            String before = name();
            return before + ", then "
                    + transactions.execute(transaction -> {
                        for (int first = 0; first < ROWS / 2; first += BATCH) {
                            write(
                                    jdbc,
                                    IntStream.range(first, first + BATCH)
                                            .mapToObj(id -> new Object[] {id})
                                            .toList());
                        }
                        jdbc.update("update item set name = 'after' where id = ?", -1);
                        return name();
                    });
        }

        void write(JdbcTemplate jdbc, List<Object[]> ids) {
            jdbc.batchUpdate("update item set name = 'x' where id = ?", ids);
            jdbc.execute((ConnectionCallback<Object>) connection -> {
                connection.commit();
                return null;
            });
        }

        private String name() {
            return cache.get("name", () -> jdbc.queryForObject("select name from item where id = ?", String.class, -1));
        }
    }

    static class ClosingImporter extends CommittingImporter {

        ClosingImporter(JdbcTemplate jdbc, TransactionTemplate transactions, TagCacheManager manager) {
            super(jdbc, transactions, manager);
        }

        @Override
        void write(JdbcTemplate jdbc, List<Object[]> ids) {
            try (Connection connection = jdbc.getDataSource().getConnection();
                    PreparedStatement update = connection.prepareStatement("update item set name = 'x' where id = ?")) {
                connection.setAutoCommit(false);
                for (Object[] id : ids) {
                    update.setObject(1, id[0]);
                    update.addBatch();
                }
                update.executeBatch();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
