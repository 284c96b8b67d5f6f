package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.internal.actuate.TagCacheEndpoint;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.JdbcTemplate;

/** How derived tags go with the annotations, with named tags and with the endpoint. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class NamedTagsTest {

    private static final String NAME = "select name from owner where id = 1";

    private final String url = Shop.create(Database.H2);
    private final TwoNodes nodes =
            new TwoNodes(TwoNodes.on(url).beans(Names.class).properties("tagcache.caches.reference.derived=false"));
    private final Names names = nodes.reader.bean(Names.class);
    private final TagCacheEndpoint endpoint = new TagCacheEndpoint(nodes.writer.bean(DefaultTagCacheManager.class));

    @BeforeEach
    void reset() {
        nodes.settle();
        nodes.jdbc.update("delete from owner");
        nodes.jdbc.update("insert into owner (id, name) values (1, 'old')");
        nodes.reader
                .manager()
                .getCacheNames()
                .forEach(name -> nodes.reader.cache(name).clear());
    }

    @AfterAll
    void stop() {
        nodes.close();
    }

    private String afterRename(Supplier<String> read) {
        assertThat(read.get()).isEqualTo("old");
        nodes.jdbc.update("update owner set name = 'new' where id = 1");
        return read.get();
    }

    @Test
    void aPlainCacheableGetsDerivedTags() {
        assertThat(afterRename(names::plain)).isEqualTo("new");
    }

    @Test
    void theAttributeLeavesDerivedTagsOutAndKeepsTheNamedOnes() {
        assertThat(afterRename(names::namedOnly)).isEqualTo("old");

        nodes.writer.manager().evictTags("names");
        assertThat(names.namedOnly()).isEqualTo("new");
    }

    @Test
    void thePropertyLeavesDerivedTagsOut() {
        assertThat(afterRename(names::reference)).isEqualTo("old");
    }

    @Test
    void aValueInheritsTheDerivedTagsOfAHit() {
        names.plain();
        assertThat(afterRename(() -> nodes.reader.cache("pages").get(1, names::plain)))
                .isEqualTo("new");
    }

    @Test
    void aFutureThatReadsOnAnotherThreadIsEvictedByAnyWrite() {
        assertThat(afterRename(() -> names.elsewhere().join())).isEqualTo("new");
    }

    @Test
    void aNamedRowIsEvictedByEveryWriteThatMayChangeIt() {
        for (String write : List.of(
                "insert into owner (id) values (2)",
                "update owner set name = 'x' where id = 2",
                "update owner set name = 'y'",
                "call bump_all()")) {
            int row = names.row(2);
            int table = names.table();
            nodes.jdbc.execute(write);
            assertThat(names.row(2)).as(write).isNotEqualTo(row);
            assertThat(names.table()).as(write).isNotEqualTo(table);
        }
        int row = names.row(2);
        nodes.jdbc.execute("update owner set name = 'x' where id = 1");
        assertThat(names.row(2)).isEqualTo(row);
    }

    @Test
    void evictingARowATableOrAllFromTheEndpointReachesEveryQueryThatReadIt() {
        Database.direct(url).update("insert into pet (owner_id) values (1)");
        List<String> queries = List.of(NAME, "select name from owner", "select name from owner_pets");
        for (String tag : List.of("sql:owner:1", "sql:owner", "sql:OWNER", "sql")) {
            queries.forEach(nodes::hits);
            Database.direct(url).update("update owner set name = ?", tag);
            endpoint.evict(tag);
            assertThat(queries)
                    .allSatisfy(query -> assertThat(nodes.queries.cached(query)).containsExactly(tag));
        }
    }

    @Test
    void evictingAllMakesNodesNoticeDdlFromOutside() {
        String write = "update tree set name = 'x'";
        assertThat(nodes.evictedBy(write)).doesNotContain("sql");

        Database.direct(url).execute(Shop.addTrigger(Database.H2, "tree"));
        nodes.reader.manager().evictTags("sql");

        assertThat(nodes.evictedBy(write)).containsOnly("sql");
    }

    @Test
    void theEndpointShowsTheReport() {
        assertThat(nodes.report().get(0).has("evictionsOfAll")).isTrue();
    }

    static class Names {

        private final JdbcTemplate jdbc;
        private final AtomicInteger runs = new AtomicInteger();

        Names(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Cacheable("names")
        public String plain() {
            return jdbc.queryForObject(NAME, String.class);
        }

        @CacheTagged(tags = "names", derived = false)
        public String namedOnly() {
            return plain();
        }

        @Cacheable("reference")
        public String reference() {
            return plain();
        }

        @CacheTagged
        public CompletableFuture<String> elsewhere() {
            return CompletableFuture.supplyAsync(this::plain);
        }

        @CacheTagged("sql:owner:#{#id}")
        public int row(int id) {
            return runs.incrementAndGet();
        }

        @CacheTagged("sql:owner")
        public int table() {
            return runs.incrementAndGet();
        }
    }
}
