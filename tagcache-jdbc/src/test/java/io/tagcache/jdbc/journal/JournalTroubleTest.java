package io.tagcache.jdbc.journal;

import static io.tagcache.jdbc.journal.Journaled.INSTALL;
import static io.tagcache.jdbc.journal.Journaled.NAME;
import static io.tagcache.jdbc.journal.Journaled.RENAME;
import static io.tagcache.jdbc.journal.Journaled.assertFreshAfterOneSecond;
import static io.tagcache.jdbc.journal.Journaled.hit;
import static io.tagcache.jdbc.journal.Journaled.report;
import static io.tagcache.jdbc.testing.Database.POSTGRESQL;
import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.transaction.support.TransactionTemplate;

/** Nodes that come and go, and journals that cannot be trusted. */
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("io.tagcache.jdbc.journal.Outside#databases")
@ExtendWith(OutputCaptureExtension.class)
class JournalTroubleTest {

    private static final String PET = "select name from pet where id = 1";

    @Parameter
    Database database;

    private Journaled db;

    @BeforeEach
    void createTables() {
        db = new Journaled(database);
    }

    @Test
    void whatChangedWhileNoNodeRanIsEvictedBeforeTheFirstHitAndTheRestIsKept() {
        Node.Builder nodes = db.nodes().properties(INSTALL);
        try (Node node = nodes.start()) {
            db.assertKeeps(node, PET, RENAME);
            hit(node, NAME);
        }
        db.outside.update("update owner set name = 'new' where id = 1");

        try (Node node = nodes.withoutProperty("tagcache.jdbc.journal.install").start()) {
            assertThat(node.bean(Queries.class).cached(NAME)).containsExactly("new");
            hit(node, PET);
            assertThat(node.bean(Queries.class).loads())
                    .as("loads of the name alone")
                    .isOne();
            hit(node, "select * from pet");
        }
        db.outside.execute("alter table pet add column age int default 3");

        try (Node node = nodes.start()) {
            assertThat(node.bean(Queries.class).cached("select * from pet")).contains("1 1 Rex 3");
        }
    }

    @Test
    void aMigrationInstallsItAndALostTriggerIsReportedUntilAnotherMendsIt(CapturedOutput log) {
        try (Node node = db.nodes().actuator().start()) {
            Queries queries = node.bean(Queries.class);
            assertThat(report(node).get("inUse").asBoolean()).isFalse();
            Outside.run(db.url, report(node).get("install").asText());
            node.manager().evictTags("sql");
            soon().until(() -> report(node).get("inUse").asBoolean());
            db.assertEvicts(node, NAME, () -> db.outside.update(RENAME));

            assertFreshAfterOneSecond(node, NAME, () -> db.outside.batchUpdate(dropUpdateTrigger(), RENAME));

            hit(node, "select * from keyless");
            queries.cached(NAME);
            node.awaitFills();
            assertThat(Queries.hits(queries, NAME)).isFalse();
            assertThat(health(node)).contains("DEGRADED", "has no triggers on", "owner");
            assertThat(gauge(node, "tagcache.journal.uncovered")).isOne();
            soon().untilAsserted(
                            () -> assertThat(log).contains("has no triggers on", "which the journal does not cover"));

            Outside.run(db.url, report(node).get("install").asText());
            db.assertEvicts(node, NAME, () -> db.outside.update(RENAME));
            soon().until(() -> health(node).startsWith("UP"));

            Outside.run(db.url, report(node).get("remove").asText());
            soon().until(() -> !report(node).get("inUse").asBoolean());
            assertThat(hit(node, NAME)).isEqualTo(queries.uncached(NAME));
        }
    }

    @Test
    void anUnreadableJournalHidesDerivedValuesAndSaysSo(CapturedOutput log) {
        try (Node node = db.nodes().properties(INSTALL).actuator().start()) {
            assertFreshAfterOneSecond(
                    node,
                    NAME,
                    () -> db.outside.batchUpdate(
                            "alter table tagcache_journal_state rename column reader to x", RENAME));

            assertThat(health(node)).contains("DEGRADED", "cannot be read");
            assertThat(gauge(node, "tagcache.journal.lag")).isGreaterThanOrEqualTo(1);
            soon().untilAsserted(
                            () -> assertThat(log).contains("is behind, so values with derived tags are not served"));

            db.outside.execute("alter table tagcache_journal_state rename column x to reader");
            assertThat(hit(node, NAME)).containsExactly("Ann+");
        }
    }

    @Test
    void theWriteOfANodeThatIsCutOffFromRedisReachesTheOthers() {
        Node.Builder nodes = Node.on(RedisServer.shared())
                .jdbc()
                .beans(Queries.class)
                .properties("spring.datasource.url=" + db.url, "spring.datasource.hikari.maximum-pool-size=1", INSTALL);
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                Node reader = nodes.start();
                Node writer = nodes.via(proxy).start()) {
            db.assertKeeps(reader, NAME, "update pet set name = concat(name, '+')");
            proxy.refuse();

            db.assertEvicts(
                    reader,
                    NAME,
                    () -> writer.bean(TransactionTemplate.class)
                            .executeWithoutResult(
                                    status -> writer.bean(JdbcTemplate.class).update(RENAME)));

            proxy.restore();
        }
    }

    @Test
    void cachesThatShareAJournalServeNothingStale(CapturedOutput log) {
        try (Node ours = db.nodes().properties(INSTALL).start()) {
            hit(ours, NAME);
            try (Node theirs = db.nodes().start()) {
                soon().untilAsserted(() -> assertThat(log).contains("another tagcache.key-prefix take its rows too"));
                db.outside.update(RENAME);
                Journaled.waitOneSecond();
                assertThat(theirs.bean(Queries.class).cached(NAME)).containsExactly("Ann+");
                assertThat(ours.bean(Queries.class).cached(NAME)).containsExactly("Ann+");
            }
            assertThat(hit(ours, NAME)).containsExactly("Ann+");
        }
    }

    @Test
    void theOwnerOfTheTablesNeedsNoOtherRight() {
        String user = "u" + UUID.randomUUID().toString().substring(0, 8);
        db.outside.execute("create user " + user);
        if (database == POSTGRESQL) {
            db.outside.execute("grant create on schema public to " + user);
            List.of("owner", "pet", "keyless", "probe")
                    .forEach(table -> db.outside.execute("alter table " + table + " owner to " + user));
        } else {
            db.outside.execute("grant all on shop.* to " + user);
        }
        try (Node node = db.nodes()
                .properties("spring.datasource.url=" + Database.as(user, db.url), INSTALL)
                .properties("spring.datasource.type=org.apache.commons.dbcp2.BasicDataSource")
                .start()) {
            db.assertEvicts(node, NAME, () -> db.outside.update(RENAME));
        }
    }

    private String dropUpdateTrigger() {
        String name = db.outside.queryForObject(
                "select trigger_name from information_schema.triggers"
                        + " where event_object_table = 'owner' and event_manipulation = 'UPDATE'",
                String.class);
        return database == POSTGRESQL ? "alter table owner disable trigger " + name : "drop trigger " + name;
    }

    /** The indicator's type differs between the versions of Boot. */
    private static String health(Node node) {
        Object health = ReflectionTestUtils.invokeMethod(node.context().getBean("tagcacheHealthIndicator"), "health");
        return String.valueOf(health);
    }

    private static double gauge(Node node, String name) {
        return node.bean(MeterRegistry.class).get(name).gauge().value();
    }
}
