package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.RandomSql.Sql;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** After any write, in any kind of transaction, each cached query on another node equals the uncached one. */
class DifferentialTest {

    private static final long SEED = Long.getLong("tagcache.test.seed", 1);
    private static final int STEPS = Integer.getInteger("tagcache.test.steps", 100);

    private final Random random = new Random(SEED);
    private final List<String> history = new ArrayList<>();
    private RandomSql sql;
    private List<Sql> reads;
    private int succeeded;

    @ParameterizedTest
    @MethodSource("io.tagcache.jdbc.testing.Database#chosen")
    void aCachedQueryAlwaysEqualsTheUncachedOne(Database database) throws SQLException {
        sql = new RandomSql(database, random);
        reads = sql.reads();
        try (TwoNodes nodes = new TwoNodes(TwoNodes.on(Shop.create(database)))) {
            for (int step = 0; step < STEPS; step++) {
                history.clear();
                if (random.nextInt(40) == 0) {
                    // The writer must notice DDL that the other node runs.
                    history.add(sql.ddl());
                    nodes.reader.bean(JdbcTemplate.class).execute(history.get(0));
                } else {
                    write(nodes.writer);
                }
                compare(nodes.queries, reads);
            }
            assertThat(succeeded).as("writes that the database accepted").isGreaterThan(STEPS / 2);
            assertThat(nodes.queries.loads())
                    .as("misses, with %s", nodes.report())
                    .isLessThan(STEPS * reads.size() * 2 / 3);
        }
    }

    private void compare(Queries queries, List<Sql> some) {
        for (Sql read : some) {
            Object[] parameters = read.parameters().toArray();
            assertThat(queries.cached(read.text(), parameters))
                    .as(() -> "With seed " + SEED + ", " + read + " after " + history)
                    .isEqualTo(queries.uncached(read.text(), parameters));
        }
    }

    private void write(Node node) throws SQLException {
        if (random.nextInt(3) == 0) {
            inSpringTransaction(node);
            return;
        }
        try (Connection connection = node.bean(DataSource.class).getConnection();
                Statement control = connection.createStatement()) {
            int how = random.nextInt(10);
            history.add("mode " + how);
            if (how == 0) {
                control.execute("begin");
                writeSome(connection);
                control.execute(random.nextBoolean() ? "commit" : "rollback");
            } else if (how < 5) {
                writeOnce(connection);
            } else {
                connection.setAutoCommit(false);
                writeSome(connection);
                switch (how) {
                    case 5 -> connection.rollback();
                    case 6 -> connection.setAutoCommit(true);
                    case 7 -> control.execute("commit");
                    default -> connection.commit();
                }
            }
        }
    }

    /** The transaction's own cached calls must see its writes, and leave nothing uncommitted behind. */
    private void inSpringTransaction(Node node) {
        Queries own = node.bean(Queries.class);
        node.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
            for (int round = 0; round < 2; round++) {
                node.bean(JdbcTemplate.class).execute((ConnectionCallback<Object>) connection -> {
                    writeSome(connection);
                    return null;
                });
                compare(
                        own,
                        reads.stream().filter(read -> random.nextInt(5) == 0).toList());
            }
            if (random.nextInt(4) == 0) {
                history.add("rollback");
                transaction.setRollbackOnly();
            }
        });
    }

    private void writeSome(Connection connection) throws SQLException {
        for (int i = random.nextInt(3); i >= 0; i--) {
            Savepoint before = connection.getAutoCommit() ? null : connection.setSavepoint();
            if ((!writeOnce(connection) || random.nextInt(8) == 0) && before != null) {
                history.add("rollback to savepoint");
                connection.rollback(before);
            }
        }
    }

    /** Runs one statement or one batch, and returns whether the database accepted it. */
    private boolean writeOnce(Connection connection) {
        boolean literals = random.nextInt(3) == 0;
        List<Sql> runs = sql.writes(random.nextInt(4) == 0 ? 3 : 1, literals);
        history.add(runs.toString());
        try (Statement plain = connection.createStatement();
                PreparedStatement prepared = literals
                        ? null
                        : connection.prepareStatement(runs.get(0).text())) {
            for (Sql run : runs) {
                for (int i = 0; i < run.parameters().size(); i++) {
                    prepared.setObject(i + 1, run.parameters().get(i));
                }
                if (runs.size() == 1) {
                    var unused = literals ? plain.execute(run.text()) : prepared.execute();
                } else if (literals) {
                    plain.addBatch(run.text());
                } else {
                    prepared.addBatch();
                }
            }
            if (runs.size() > 1) {
                (literals ? plain : prepared).executeBatch();
            }
            succeeded++;
            return true;
        } catch (SQLException refused) {
            history.add("failed: " + refused.getSQLState());
            return false;
        }
    }
}
