package io.tagcache.jdbc;

import io.tagcache.jdbc.RandomSql.Sql;
import io.tagcache.jdbc.testing.Jdbc;
import io.tagcache.jdbc.testing.Stack;
import io.tagcache.testing.Node;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;

/** Makes a node write at random, in every kind of transaction, and notes each statement with its outcome. */
final class RandomWriter {

    private final Stack stack;
    private final Node node;
    private final RandomSql sql;
    private final Random random;
    private final List<String> history;
    private int accepted;

    RandomWriter(Stack stack, Node node, RandomSql sql, long seed, List<String> history) {
        this.stack = stack;
        this.node = node;
        this.sql = sql;
        this.random = new Random(~seed);
        this.history = history;
    }

    int accepted() {
        return accepted;
    }

    /**
     * Runs one statement or one transaction.
     *
     * @param other runs the DDL, which the writer must notice
     * @param reads is run after the writes of a transaction that the stack manages, and before its end
     */
    void step(Node other, Runnable reads) throws SQLException {
        // ShardingSphere does not see another node's DDL.
        if (random.nextInt(40) == 0 && stack != Stack.SHARDINGSPHERE) {
            String ddl = sql.ddl();
            history.add(ddl);
            other.bean(JdbcTemplate.class).execute(ddl);
        } else if (random.nextInt(stack == Stack.HIKARI ? 3 : 2) == 0) {
            inManagedTransaction(reads);
        } else {
            onOwnConnection();
        }
    }

    private void inManagedTransaction(Runnable reads) {
        history.add("managed");
        stack.inTransaction(node, () -> {
            for (int round = 0; round < 2; round++) {
                if (!node.bean(JdbcTemplate.class).execute((ConnectionCallback<Boolean>) this::writeSome)) {
                    return false;
                }
                reads.run();
            }
            boolean commits = random.nextInt(4) != 0;
            history.add(commits ? "commit" : "rollback");
            return commits;
        });
    }

    private void onOwnConnection() throws SQLException {
        try (Connection connection = node.bean(DataSource.class).getConnection()) {
            // ShardingSphere's driver takes transactions only through JDBC's methods.
            boolean byText = stack != Stack.SHARDINGSPHERE;
            int how = random.nextInt(10);
            history.add("mode " + how);
            if (how == 0 && byText) {
                Jdbc.run(connection, "begin");
                writeOnce(connection);
                writeOnce(connection);
                Jdbc.run(connection, random.nextBoolean() ? "commit" : "rollback");
            } else if (how < 5) {
                writeOnce(connection);
            } else {
                connection.setAutoCommit(false);
                if (!writeSome(connection) || how == 5) {
                    connection.rollback();
                } else if (how == 6) {
                    connection.setAutoCommit(true);
                } else if (how == 7 && byText) {
                    Jdbc.run(connection, "commit");
                } else {
                    connection.commit();
                }
                if (stack == Stack.JTA) {
                    // Narayana's pool hands a connection out again as it was left.
                    connection.setAutoCommit(true);
                }
            }
        }
    }

    /** Returns whether the transaction can go on, which after a failure it can only from a savepoint. */
    private boolean writeSome(Connection connection) throws SQLException {
        for (int i = random.nextInt(3); i >= 0; i--) {
            Savepoint before = stack == Stack.JTA || stack == Stack.SHARDINGSPHERE ? null : connection.setSavepoint();
            boolean written = writeOnce(connection);
            if (before == null && !written) {
                return false;
            }
            if (before != null && (!written || random.nextInt(8) == 0)) {
                history.add("rollback to savepoint");
                connection.rollback(before);
            }
        }
        return true;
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
            Statement used = literals ? plain : prepared;
            for (Sql run : runs) {
                for (int i = 0; i < run.parameters().size(); i++) {
                    prepared.setObject(i + 1, run.parameters().get(i));
                }
                if (runs.size() == 1) {
                    boolean hasRows = literals ? plain.execute(run.text()) : prepared.execute();
                    history.add(hasRows ? "rows" : "count " + used.getUpdateCount());
                } else if (literals) {
                    plain.addBatch(run.text());
                } else {
                    prepared.addBatch();
                }
            }
            if (runs.size() > 1) {
                history.add("counts " + Arrays.toString(used.executeBatch()));
            }
            accepted++;
            return true;
        } catch (SQLException refused) {
            history.add("failed: " + refused.getSQLState());
            return false;
        } catch (RuntimeException refused) {
            // This is how its parser refuses a statement.
            if (stack != Stack.SHARDINGSPHERE) {
                throw refused;
            }
            history.add("failed: " + refused.getClass().getSimpleName());
            return false;
        }
    }
}
