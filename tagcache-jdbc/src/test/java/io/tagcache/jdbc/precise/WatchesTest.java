package io.tagcache.jdbc.precise;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** A write evicts what has begun to be watched while it was under way, or before its node started. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class WatchesTest extends SharedShop {

    private static final List<String> TABLES = List.of("unwatched", "by_key", "earlier", "named", "lost");

    @Override
    protected void prepare(Node.Builder builder) {
        TABLES.forEach(table -> direct.batchUpdate(
                "create table " + table + " (id int primary key, kind int, name varchar(9))",
                "insert into " + table + " values (1, 1, 'old'), (2, 2, 'old')"));
        builder.beans(Named.class);
    }

    private void assertThatItIsEvictedIfFirstReadBeforeTheCommit(String table) {
        String query = "select name from " + table + " where kind = 1";
        nodes.transactions.executeWithoutResult(transaction -> {
            nodes.jdbc.update("update " + table + " set name = 'new' where id = 1");
            assertThat(Background.call(() -> nodes.cache(query)).join()).containsExactly("old");
        });

        assertThat(nodes.queries.cached(query)).containsExactly("new");
    }

    @Test
    void aTableThatIsFirstReadBetweenAWriteAndItsCommitIsEvicted() {
        assertThatItIsEvictedIfFirstReadBeforeTheCommit("unwatched");
    }

    @Test
    void aColumnThatIsFirstReadBetweenAWriteAndItsCommitIsEvicted() {
        nodes.cache("select name from by_key where id = 2");

        assertThatItIsEvictedIfFirstReadBeforeTheCommit("by_key");
    }

    @Test
    void theFirstWriteOfANodeThatStartsLaterEvicts() {
        nodes.assertEvicts("select name from earlier where kind = 1", () -> {
            try (Node later = another().start()) {
                later.bean(JdbcTemplate.class).update("update earlier set name = 'new' where id = 1");
            }
        });
    }

    @Test
    void aTableThatOnlyAnAnnotationNamesIsWatched() {
        Named named = nodes.reader.bean(Named.class);
        soon().until(() -> {
            int first = named.runs();
            return named.runs() == first;
        });
        int before = named.runs();

        nodes.jdbc.update("update named set name = 'new' where id = 1");

        assertThat(named.runs()).isNotEqualTo(before);
    }

    @Test
    void nothingIsStaleAfterRedisHasLostEveryKey() {
        String query = "select name from lost where kind = 1";
        try (TwoNodes own = new TwoNodes(TwoNodes.on(url).withoutProperty("tagcache.near.lease")).settle()) {
            own.cache(query);

            RedisServer.shared().lose(own.reader.prefix() + ":*");

            own.jdbc.update("update lost set name = 'at once' where id = 1");
            own.assertFresh(query);
            own.settle().assertEvicts(query, () -> own.jdbc.update("update lost set name = 'later' where id = 1"));
        }
    }

    static class Named {

        private final AtomicInteger runs = new AtomicInteger();

        @CacheTagged("sql:named")
        public int runs() {
            return runs.incrementAndGet();
        }
    }
}
