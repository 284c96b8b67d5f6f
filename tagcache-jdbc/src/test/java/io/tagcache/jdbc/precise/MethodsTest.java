package io.tagcache.jdbc.precise;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagcache.CacheTags;
import io.tagcache.StaleValueException;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Precise tags for methods that query on other threads, and what they do for verification and the endpoint. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class MethodsTest extends SharedShop {

    @Override
    protected void prepare(Node.Builder builder) {
        builder.beans(Names.class);
    }

    @Test
    void aFutureIsEvictedByItsRowAndNoOther() {
        Names names = nodes.reader.bean(Names.class);
        assertThatItIsPrecise(names, () -> names.future().join());
    }

    @Test
    void aMonoIsEvictedByItsRowAndNoOther() {
        Names names = nodes.reader.bean(Names.class);
        assertThatItIsPrecise(names, () -> names.mono().block());
    }

    private void assertThatItIsPrecise(Names names, Supplier<String> name) {
        soon().until(() -> {
            assertThat(name.get()).isEqualTo("old");
            int loads = names.loads();
            nodes.jdbc.update("update owner set name = ? where id = 2", "load " + loads);
            return name.get().equals("old") && names.loads() == loads;
        });

        nodes.jdbc.update(RENAME);

        assertThat(name.get()).isEqualTo("new");
    }

    @Test
    void verificationReportsEachStaleHitWhileOtherRowsOfTheTableAreWritten() {
        nodes.jdbc.update("insert into pet (id, name, owner_id) values (1, 'a', 1), (2, 'a', 2)");
        AtomicInteger writes = new AtomicInteger();
        Runnable writeAnotherRow =
                () -> nodes.jdbc.update("update pet set name = ? where id = 2", "n" + writes.incrementAndGet());
        nodes.assertKeeps(Names.PETS, writeAnotherRow::run);
        Node.Builder verifying = another("tagcache.verify.rate=1", "tagcache.verify.on-stale=fail")
                .beans(Names.class);
        try (Node node = verifying.start()) {
            TwoNodes.settle(nodes.reader, node);
            soon().until(() -> !tagsOfPets(node).isEmpty());
            Names names = node.bean(Names.class);
            names.setMeanwhile(() -> Background.run(writeAnotherRow).join());
            for (int round = 0; round < 15; round++) {
                nodes.jdbc.update("update pet set name = 'followed' where id = 1");
                names.pets();
                direct.update("update pet set name = 'unseen' where id = 1");

                assertThatExceptionOfType(StaleValueException.class).isThrownBy(names::pets);
            }
        }
    }

    @Test
    void theEndpointNamesTheStatementThatEvictsACacheMostAndItsQueriesWithNoAnchor() {
        JdbcTemplate jdbc = nodes.reader.bean(JdbcTemplate.class);
        for (int i = 0; i < 20; i++) {
            nodes.reader
                    .cache("lists")
                    .get(
                            "all",
                            () -> jdbc.queryForList("select id from tree where name like 'secret%'", Integer.class));
            jdbc.update("insert into tree (id, name) values (" + i + ", 'secret')");
        }

        JsonNode lists = nodes.report().get(1).at("/caches/lists");

        assertThat(lists.at("/evictedBy/0/tag").asText()).startsWith("sql:tree");
        assertThat(lists.at("/evictedBy/0/statements/0/sql").asText()).startsWith("insert into tree");
        assertThat(lists.at("/unanchoredQueries/0/sql").asText()).startsWith("select id from tree");
        assertThat(nodes.report().toString()).doesNotContain("secret");
    }

    private static Set<String> tagsOfPets(Node node) {
        try (CacheTags.Recording recording = CacheTags.record()) {
            node.bean(Names.class).pets();
            return recording.tags();
        }
    }

    static class Names {

        static final String PETS = "select name from pet where owner_id = 1";

        private final JdbcTemplate jdbc;
        private final AtomicInteger loads = new AtomicInteger();
        private volatile Runnable meanwhile = () -> {};

        Names(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        public int loads() {
            return loads.get();
        }

        public void setMeanwhile(Runnable meanwhile) {
            this.meanwhile = meanwhile;
        }

        @CacheTagged
        public CompletableFuture<String> future() {
            return CompletableFuture.supplyAsync(this::name);
        }

        @CacheTagged
        public Mono<String> mono() {
            return Mono.fromCallable(this::name).subscribeOn(Schedulers.boundedElastic());
        }

        @CacheTagged
        public List<String> pets() {
            List<String> pets = jdbc.queryForList(PETS, String.class);
            meanwhile.run();
            return pets;
        }

        private String name() {
            loads.incrementAndGet();
            return jdbc.queryForObject(NAME, String.class);
        }
    }
}
