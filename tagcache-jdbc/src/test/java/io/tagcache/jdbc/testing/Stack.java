package io.tagcache.jdbc.testing;

import com.alibaba.druid.pool.DruidDataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.tagcache.testing.Node;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.shardingsphere.driver.api.ShardingSphereDataSourceFactory;
import org.apache.shardingsphere.single.config.SingleRuleConfiguration;
import org.junit.jupiter.params.provider.Arguments;
import org.springframework.transaction.support.TransactionTemplate;

/** The pools, wrappers and transaction managers that an application may have in front of its database. */
public enum Stack {
    HIKARI,
    DRUID,
    TOMCAT,
    DBCP2,
    /** MySQL's driver, which also speaks to MariaDB, in Hikari. */
    CONNECTOR_J,
    DYNAMIC_DATASOURCE,
    SHARDINGSPHERE,
    JTA;

    private static final int POOL_SIZE = 3;

    /** Pairs the stacks with each chosen database that they run on. The property {@code tagcache.test.stacks} picks some. */
    public static Stream<Arguments> withDatabases(Stack... stacks) {
        String picked = System.getProperty("tagcache.test.stacks", "").toUpperCase(Locale.ROOT);
        return Database.chosen().stream()
                .flatMap(database -> Stream.of(stacks)
                        .filter(stack -> stack.runsOn(database) && (picked.isEmpty() || picked.contains(stack.name())))
                        .map(stack -> Arguments.of(stack, database)));
    }

    /** ShardingSphere has no grammar for H2. */
    private boolean runsOn(Database database) {
        return switch (this) {
            case CONNECTOR_J -> database == Database.MARIADB;
            case SHARDINGSPHERE -> database != Database.H2;
            default -> true;
        };
    }

    /** Describes a node with {@link Queries} that reaches the database through this stack. */
    public Node.Builder on(String url) {
        Node.Builder node = TwoNodes.on(url);
        return switch (this) {
            case HIKARI -> node;
            case DRUID -> with(node, () -> druid(url));
            case TOMCAT -> with(node, () -> tomcat(url));
            case DBCP2 -> with(node, () -> dbcp2(url));
            case CONNECTOR_J -> TwoNodes.on(forConnectorJ(url));
            case DYNAMIC_DATASOURCE -> node.beans(Dynamic.class, Dynamic.Transactions.class);
            case SHARDINGSPHERE -> with(node, () -> shardingSphere(forConnectorJ(url)));
            case JTA -> node.beans(Narayana.class);
        };
    }

    /** ShardingSphere hides the catalogue, so behind it every write evicts all derived tags. */
    public boolean isPrecise() {
        return this != SHARDINGSPHERE;
    }

    /** Waits until the nodes are as precise as this stack lets them be. */
    public TwoNodes settle(TwoNodes nodes) {
        if (isPrecise()) {
            return nodes.settle();
        }
        nodes.cache("select n from probe where id = 1");
        return nodes;
    }

    /** Runs work in the kind of transaction that this stack is used with, and commits if the work says so. */
    public void inTransaction(Node node, BooleanSupplier work) {
        if (this == DYNAMIC_DATASOURCE) {
            try {
                node.bean(Dynamic.Transactions.class).run(work);
            } catch (Dynamic.RolledBack expected) {
                // An exception is the only way to roll it back.
            }
            return;
        }
        node.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
            if (!work.getAsBoolean()) {
                transaction.setRollbackOnly();
            }
        });
    }

    /** Gives each node a data source of its own, as a bean named {@code dataSource}. */
    public static Node.Builder with(Node.Builder node, Factory factory) {
        return with(node, "dataSource", factory);
    }

    public static Node.Builder with(Node.Builder node, String name, Factory factory) {
        return node.initializer(context -> context.registerBean(
                name,
                DataSource.class,
                () -> {
                    try {
                        return factory.create();
                    } catch (SQLException e) {
                        throw new IllegalStateException(e);
                    }
                },
                definition -> {
                    definition.setDestroyMethodName("(inferred)");
                    definition.setPrimary(name.equals("dataSource"));
                }));
    }

    public static String forConnectorJ(String url) {
        return url.replace("jdbc:mariadb:", "jdbc:mysql:");
    }

    public static HikariDataSource hikari(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(POOL_SIZE);
        return pool;
    }

    public static org.apache.tomcat.jdbc.pool.DataSource tomcat(String url) {
        var pool = new org.apache.tomcat.jdbc.pool.DataSource();
        pool.setUrl(url);
        pool.setInitialSize(1);
        pool.setMinIdle(1);
        pool.setMaxIdle(POOL_SIZE);
        pool.setMaxActive(POOL_SIZE);
        pool.setJmxEnabled(false);
        return pool;
    }

    public static BasicDataSource dbcp2(String url) {
        BasicDataSource pool = new BasicDataSource();
        pool.setUrl(url);
        pool.setMaxTotal(POOL_SIZE);
        return pool;
    }

    private static DruidDataSource druid(String url) {
        DruidDataSource pool = new DruidDataSource();
        pool.setUrl(url);
        pool.setMaxActive(POOL_SIZE);
        pool.setTestWhileIdle(false);
        return pool;
    }

    private static DataSource shardingSphere(String url) throws SQLException {
        HikariDataSource pool = hikari(url);
        pool.setUsername(url.replaceFirst(".*user=(\\w+).*", "$1"));
        return ShardingSphereDataSourceFactory.createDataSource(
                "logic_" + UUID.randomUUID().toString().substring(0, 8),
                null,
                Map.of("main", pool),
                List.of(new SingleRuleConfiguration(List.of("*.*"), "main")),
                new Properties());
    }

    /** Makes a data source. */
    public interface Factory {

        DataSource create() throws SQLException;
    }
}
