package io.tagcache.jdbc.precise;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagsEvictedEvent;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A real import into a table whose columns are watched. The node's heap could not hold a tag for each row. */
@Tag("slow")
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("io.tagcache.jdbc.testing.Database#postgresql")
class BulkLoadTest extends SharedShop {

    private static final int ROWS = 1_000_000;
    private static final int BATCH = 5000;

    @Override
    protected void prepare(Node.Builder builder) {
        direct.execute("create unlogged table item (id int, kind int, slug text)");
    }

    @Test
    void aMillionRowsInOneTransactionFitInASmallHeapAndEvictTheLastOnesQueries() {
        List<String> queries = List.of(
                "select slug from item where kind = " + (ROWS - 1),
                "select kind from item where slug = 'item-" + (ROWS - 1) + "'",
                "select count(*) from item");
        Node.Builder importer = another("spring.datasource.url=" + url + "&reWriteBatchedInserts=true")
                .beans(Importer.class);
        try (NodeProcess node = importer.fork("-Xmx64m")) {
            nodes.assertKeeps(NAME, () -> node.call("probe"));
            queries.forEach(nodes::cache);

            int tags = Integer.parseInt(node.call("import"));

            assertThat(tags).as("evicted tags").isBetween(1, ROWS / 20);
            assertThat(queries.stream().flatMap(query -> nodes.queries.cached(query).stream()))
                    .containsExactly("item-" + (ROWS - 1), "" + (ROWS - 1), "" + ROWS);
            assertThat(nodes.hits(NAME)).isTrue();
        }
    }

    static class Importer implements NodeProcess.Commands {

        private final JdbcTemplate jdbc;
        private final TransactionTemplate transactions;
        private final AtomicInteger tags = new AtomicInteger();

        Importer(JdbcTemplate jdbc, TransactionTemplate transactions) {
            this.jdbc = jdbc;
            this.transactions = transactions;
        }

        @EventListener
        void evicted(TagsEvictedEvent event) {
            tags.addAndGet(event.tags().size());
        }

        @Override
        public String run(String command) {
            if (command.equals("probe")) {
                return String.valueOf(jdbc.update("update owner set name = 'new' where id = 2"));
            }
            transactions.executeWithoutResult(transaction -> {
                for (int first = 0; first < ROWS; first += BATCH) {
                    jdbc.batchUpdate(
                            "insert into item values (?, ?, ?)",
                            IntStream.range(first, first + BATCH)
                                    .mapToObj(id -> new Object[] {id, id, "item-" + id})
                                    .toList());
                }
            });
            return tags.toString();
        }
    }
}
