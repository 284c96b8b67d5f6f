package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.tagcache.TagsEvictedEvent;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationListener;
import org.springframework.jdbc.core.JdbcTemplate;

/** The evictions of everything: those that the module makes by itself, and their meter. */
class OutsideDdlTest {

    private static final String TALLY = "select n from tally where id = 1";

    private final String url = Shop.create(Database.H2);
    private final Node node = TwoNodes.on(url).actuator().start();
    private final Queries queries = node.bean(Queries.class);
    private final JdbcTemplate jdbc = node.bean(JdbcTemplate.class);

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void aCatalogueThatHasChangedEvictsEverythingAndTheListenersStatementsAreFollowed() throws Exception {
        CompletableFuture<Object> listened = new CompletableFuture<>();
        node.context().addApplicationListener(ApplicationListener.forPayload((Object payload) -> {
            if (payload instanceof TagsEvictedEvent event && event.tags().contains("sql") && !listened.isDone()) {
                queries.cached(TALLY);
                listened.complete(event);
            }
        }));
        Database.direct(url).execute("create table novel (id int)");
        queries.uncached("select id from novel");
        listened.get(20, TimeUnit.SECONDS);

        jdbc.update("update tally set n = 5 where id = 1");

        assertThat(queries.cached(TALLY)).containsExactly("5");
    }

    @Test
    void aMeterCountsTheWritesThatEvictEverything() {
        TwoNodes.settle(node, node);
        var meter = node.bean(MeterRegistry.class).get("tagcache.sql.evictions.all");
        double before = meter.functionCounter().count();

        jdbc.update("update probe set n = 1 where id = 1");
        jdbc.execute("call bump_all()");

        assertThat(meter.functionCounter().count()).isEqualTo(before + 1);
    }
}
