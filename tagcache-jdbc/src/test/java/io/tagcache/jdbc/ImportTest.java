package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagsEvictedEvent;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

@Tag("slow")
class ImportTest {

    private static final int ROWS = 1_000_000;
    private static final int BATCH = 1000;

    /** The statements match no row, so that the database itself keeps nothing in this small heap. */
    @Test
    void aTransactionOverAMillionRowsFitsInASmallHeapAndEvictsOnce() {
        try (NodeProcess node = Node.local().jdbc().beans(Importer.class).fork("-Xmx48m")) {
            assertThat(node.call("import")).isEqualTo("[[sql:*, sql:item, sql:item:*, sql:item:new]]");
        }
    }

    static class Importer implements NodeProcess.Commands {

        private final JdbcTemplate jdbc;
        private final TransactionTemplate transactions;
        private final List<List<String>> evictions = new ArrayList<>();

        Importer(JdbcTemplate jdbc, TransactionTemplate transactions) {
            this.jdbc = jdbc;
            this.transactions = transactions;
        }

        @EventListener
        void evicted(TagsEvictedEvent event) {
            evictions.add(event.tags().stream()
                    .filter(tag -> !tag.matches(".*\\d"))
                    .sorted()
                    .toList());
        }

        @Override
        public String run(String command) {
            jdbc.execute("create table item (id int primary key, name varchar(9))");
            evictions.clear();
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
            });
            return evictions.toString();
        }
    }
}
