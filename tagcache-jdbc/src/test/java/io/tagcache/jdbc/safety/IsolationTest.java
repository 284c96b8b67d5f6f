package io.tagcache.jdbc.safety;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Jdbc;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.Stack;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.jdbc.testing.Work;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Uncommitted rows and old snapshots are not shared, and locks protect a transaction as they do with no cache. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class IsolationTest extends SharedShop {

    private static final String COUNTER = "select n from tally where id = 1";
    private static final int ADDITIONS = 200;

    private void whileARenameIsUncommitted(Work read) throws SQLException {
        try (Connection other = DriverManager.getConnection(url)) {
            other.setAutoCommit(false);
            Jdbc.run(other, RENAME);
            read.runUnchecked();
            other.rollback();
        }
        assertThat(nodes.queries.cached(NAME)).containsExactly("old");
    }

    /** Calls often enough to get past any first load that is not stored. */
    private static void readThrice(Node node) {
        for (int i = 0; i < 3; i++) {
            node.bean(Queries.class).cached(NAME);
            node.awaitFills();
        }
    }

    private String dirtySession() {
        return database.pick("set session characteristics as", "set session characteristics as", "set session")
                + " transaction isolation level read uncommitted";
    }

    @Test
    void whatAPoolUnderReadUncommittedReadsIsNotShared() throws SQLException {
        nodes.cache("select name from owner where id = 2");
        for (String setting : List.of(
                "transaction-isolation=TRANSACTION_READ_UNCOMMITTED", "connection-init-sql=" + dirtySession())) {
            try (Node dirty = another("spring.datasource.hikari." + setting).start()) {
                awaitPreciseWrites(dirty);
                whileARenameIsUncommitted(() -> readThrice(dirty));
            }
            nodes.writer.manager().evictTags("sql:owner");
        }
    }

    /** Shows that a node which may cache nothing has read the metadata. */
    private void awaitPreciseWrites(Node node) {
        TwoNodes.settle(nodes.reader, node);
    }

    @Test
    void whatIsReadAfterAStatementAsksForReadUncommittedIsNotShared() throws SQLException {
        String once = database == Database.H2 ? dirtySession() : "set transaction isolation level read uncommitted";
        nodes.cache("select name from owner where id = 2");
        for (String setting : List.of(once, dirtySession())) {
            try (Node dirty =
                    another("spring.datasource.hikari.maximum-pool-size=1").start()) {
                TwoNodes.settle(dirty, dirty);
                whileARenameIsUncommitted(() -> {
                    dirty.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                        dirty.bean(JdbcTemplate.class).execute(setting);
                        readThrice(dirty);
                    });
                    // The pool hands the session out again as it is.
                    readThrice(dirty);
                });
            }
            nodes.writer.manager().evictTags("sql:owner");
        }
    }

    @Test
    void anOldSnapshotThatTomcatsPoolHandsOutIsNotShared() {
        Node.Builder builder = Stack.with(another(), () -> {
            var pool = Stack.tomcat(url);
            pool.setMaxActive(1);
            pool.setMaxIdle(1);
            pool.setDefaultAutoCommit(false);
            pool.setDefaultTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            return pool;
        });
        try (Node old = builder.start()) {
            Queries queries = old.bean(Queries.class);
            TransactionTemplate transactions = old.bean(TransactionTemplate.class);
            String other = "select name from owner where id = 2";
            soon().until(() -> transactions.execute(transaction -> Queries.hits(queries, other)));
            queries.uncached(NAME);
            nodes.jdbc.update(RENAME);

            readThrice(old);
            assertThat(nodes.queries.cached(NAME)).containsExactly("new");

            nodes.jdbc.update("update owner set name = 'newer' where id = 1");
            transactions.executeWithoutResult(transaction -> readThrice(old));
            assertThat(nodes.queries.cached(NAME)).containsExactly("newer");
        }
    }

    @Test
    void aLockingReadIsNeverAHit() {
        List<String> locks = switch (database) {
            case H2 -> List.of("for update", "for update nowait");
            case POSTGRESQL -> List.of("for update", "for no key update", "for share", "for update skip locked");
            case MARIADB -> List.of("for update", "lock in share mode", "for update skip locked");
        };
        for (String lock : locks) {
            for (int call = 0; call < 3; call++) {
                assertThat(nodes.hits(NAME + " " + lock)).as(lock).isFalse();
            }
        }
    }

    @Test
    void noAdditionIsLostWhenTheLockingReadIsACachedMethod() {
        assertThatTwoNodesAddUp((queries, jdbc) -> queries.cached(COUNTER + " for update"));
    }

    @Test
    void noAdditionIsLostWhenACachedReadFollowsTheLock() {
        assertThatTwoNodesAddUp((queries, jdbc) -> {
            jdbc.queryForList(COUNTER + " for update");
            return queries.cached(COUNTER);
        });
    }

    @Test
    void noAdditionIsLostWhenACachedReadFollowsAnUpdateOfAnotherTable() {
        assertThatTwoNodesAddUp((queries, jdbc) -> {
            jdbc.update("update owner set name = 'lock' where id = 1");
            return queries.cached(COUNTER);
        });
    }

    private void assertThatTwoNodesAddUp(BiFunction<Queries, JdbcTemplate, List<String>> readUnderLock) {
        nodes.jdbc.update("update tally set n = 0");
        Background.together(2, number -> {
            Node node = number == 0 ? nodes.reader : nodes.writer;
            Queries queries = node.bean(Queries.class);
            JdbcTemplate jdbc = node.bean(JdbcTemplate.class);
            for (int i = 0; i < ADDITIONS; i++) {
                queries.cached(COUNTER);
                queries.cached(COUNTER + " for update");
                node.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                    int read =
                            Integer.parseInt(readUnderLock.apply(queries, jdbc).get(0));
                    jdbc.update("update tally set n = ? where id = 1", read + 1);
                });
            }
            return number;
        });
        assertThat(direct.queryForObject(COUNTER, Integer.class)).isEqualTo(2 * ADDITIONS);
    }

    @Test
    void aTransactionThatHoldsALockReadsTheDatabase() {
        List<String> locking = new ArrayList<>(List.of(
                "select n from tally where id = 1 for update",
                "update tally set n = n where id = 1",
                "delete from tree where id = 99"));
        if (database == Database.POSTGRESQL) {
            locking.addAll(List.of("lock table tally", "select pg_advisory_xact_lock(1)"));
        }
        for (String statement : locking) {
            nodes.settle().cache(NAME);
            nodes.reader.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                nodes.reader.bean(JdbcTemplate.class).execute(statement);
                assertThat(nodes.hits(NAME)).as(statement).isFalse();
            });
        }
    }

    @Test
    void aSerializableTransactionReadsTheDatabase() {
        TransactionTemplate serializable = new TransactionTemplate(nodes.reader.bean(PlatformTransactionManager.class));
        serializable.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);
        nodes.cache(NAME);

        assertThat(serializable.<Boolean>execute(transaction -> nodes.hits(NAME)))
                .isFalse();

        try (Node node = another("spring.datasource.hikari.transaction-isolation=TRANSACTION_SERIALIZABLE")
                .start()) {
            awaitPreciseWrites(node);
            nodes.cache(NAME);
            node.bean(TransactionTemplate.class)
                    .executeWithoutResult(transaction -> assertThat(Queries.hits(node.bean(Queries.class), NAME))
                            .as("with the level set on the pool")
                            .isFalse());
        }
    }

    @Test
    void aTransactionThatHasOnlyInsertedMissesThoseTablesAndNoOthers() {
        String trees = "select count(*) from tree";
        nodes.cache(NAME);
        assertThat(nodes.cache(trees)).containsExactly("0");

        nodes.reader.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
            nodes.reader.bean(JdbcTemplate.class).update("insert into tree (id) values (1)");
            assertThat(nodes.hits(NAME)).isTrue();
            assertThat(nodes.queries.cached(trees)).containsExactly("1");
            transaction.setRollbackOnly();
        });

        assertThat(nodes.queries.cached(trees)).containsExactly("0");
    }
}
