package io.tagcache.jdbc.frameworks;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import io.tagcache.CacheTags;
import io.tagcache.TagsEvictedEvent;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.testing.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationListener;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.transaction.support.TransactionTemplate;

/** The kinds of data source that applications have. */
class DataSourcesTest {

    private static final String RENAME = "update owner set name = 'new' where id = 1";
    private static final Set<String> ROW = Set.of("sql:owner:rows", "sql:owner:1");

    private final String url = Shop.create(Database.H2);
    private final Node.Builder builder = Node.local();
    private final List<Set<String>> evictions = new ArrayList<>();
    private Node node;

    @AfterEach
    void stop() {
        node.close();
    }

    private void add(String name, Function<GenericApplicationContext, DataSource> dataSource) {
        builder.initializer(context -> context.registerBean(name, DataSource.class, () -> dataSource.apply(context)));
    }

    private void start() {
        Database.direct(url).update("insert into owner (id) values (1)");
        node = builder.start();
        node.context().addApplicationListener(ApplicationListener.forPayload((Object payload) -> {
            if (payload instanceof TagsEvictedEvent event) {
                evictions.add(event.tags());
            }
        }));
    }

    /** A write to a table that nobody has cached evicts nothing. */
    private void watchOwners(DataSource dataSource) {
        soon().until(() -> {
            node.cache("names")
                    .get(
                            1,
                            () -> new JdbcTemplate(dataSource)
                                    .queryForList("select name from owner where id = 1", String.class));
            return node.cache("names").get(1) != null;
        });
        node.cache("names").clear();
        evictions.clear();
    }

    private DataSource bean(String name) {
        return node.context().getBean(name, DataSource.class);
    }

    private void assertThatATransactionEvictsOnceAtItsCommit(String name) {
        watchOwners(bean(name));
        new TransactionTemplate(new DataSourceTransactionManager(bean(name))).executeWithoutResult(transaction -> {
            new JdbcTemplate(bean(name)).update(RENAME);
            assertThat(evictions).isEmpty();
        });
        assertThat(evictions).as(name).containsExactly(ROW);
    }

    @Test
    void thePoolKeepsItsClassItsMetersAndItsHealthCheck() throws SQLException {
        builder.jdbc()
                .actuator()
                .autoConfigure("DataSourcePoolMetrics", "DataSourceHealthContributor")
                .properties("spring.datasource.url=" + url)
                // Boot gives a pool these meters only if it has been used by then.
                .initializer(context -> context.registerBean(
                        Integer.class,
                        () -> context.getBean(JdbcTemplate.class).queryForObject("select 1", Integer.class)));
        start();
        HikariDataSource pool = node.bean(HikariDataSource.class);
        MeterRegistry meters = node.bean(MeterRegistry.class);
        watchOwners(pool);

        try (Connection connection = pool.getConnection()) {
            connection.createStatement().execute(RENAME);
            assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isOne();
            assertThat(meters.get("jdbc.connections.active").gauge().value()).isOne();
            assertThat(meters.get("hikaricp.connections.usage").timer()).isNotNull();
        }

        assertThat(evictions).containsExactly(ROW);
        // The types of health differ between Boot 3 and 4.
        Object health = ReflectionTestUtils.invokeMethod(node.context().getBean("dbHealthContributor"), "health");
        assertThat(health.toString()).startsWith("UP");
    }

    @Test
    void wrappersOfBeansAndOfOtherDataSourcesEvictOnce() {
        add("plain", context -> new DriverManagerDataSource(url));
        add("lazy", context -> new LazyConnectionDataSourceProxy(context.getBean("plain", DataSource.class)));
        add("lazyAlone", context -> new LazyConnectionDataSourceProxy(new DriverManagerDataSource(url)));
        add("aware", context -> new TransactionAwareDataSourceProxy(new DriverManagerDataSource(url)));
        add("single", context -> new SingleConnectionDataSource(url, false));
        add("finalClass", context -> {
            JdbcDataSource driversOwn = new JdbcDataSource();
            driversOwn.setURL(url);
            driversOwn.setUser("sa");
            return driversOwn;
        });
        start();

        List.of("plain", "lazy", "lazyAlone", "aware", "single", "single", "finalClass")
                .forEach(this::assertThatATransactionEvictsOnceAtItsCommit);
    }

    @Test
    void anEmbeddedDatabaseKeepsItsInterface() {
        add(
                "embedded",
                context -> new EmbeddedDatabaseBuilder()
                        .setType(EmbeddedDatabaseType.H2)
                        .generateUniqueName(true)
                        .build());
        start();

        new JdbcTemplate(bean("embedded")).execute("create table t (id int)");

        assertThat(bean("embedded")).isInstanceOf(EmbeddedDatabase.class);
        assertThat(evictions).hasSize(1);
    }

    @Test
    void eachTargetOfARoutingDataSourceHasItsOwnMetadata() {
        String other = Shop.create(Database.H2);
        Database.direct(other).execute(Shop.addTrigger(Database.H2, "owner"));
        AtomicReference<String> route = new AtomicReference<>("first");
        add("first", context -> new DriverManagerDataSource(url));
        add("routing", context -> {
            AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return route.get();
                }
            };
            routing.setTargetDataSources(
                    Map.of("first", context.getBean("first"), "second", new DriverManagerDataSource(other)));
            return routing;
        });
        start();
        JdbcTemplate jdbc = new JdbcTemplate(bean("routing"));
        watchOwners(bean("routing"));

        jdbc.update(RENAME);
        route.set("second");
        jdbc.update(RENAME);

        assertThat(evictions).containsExactly(ROW, Set.of("sql"));
        assertThat(bean("routing")).isInstanceOf(AbstractRoutingDataSource.class);
    }

    @Test
    void aLoadHasTheTagsOfEveryDataSourceThatItReads() {
        add("first", context -> new DriverManagerDataSource(url));
        add("second", context -> new DriverManagerDataSource(Shop.create(Database.H2)));
        start();

        try (CacheTags.Recording read = CacheTags.record()) {
            node.cache("both")
                    .get(
                            1,
                            () -> List.of(
                                    new JdbcTemplate(bean("first"))
                                            .queryForList("select name from owner", String.class),
                                    new JdbcTemplate(bean("second"))
                                            .queryForList("select name from pet", String.class)));
            assertThat(read.tags()).contains("sql", "sql:owner", "sql:pet");
        }
    }

    @Test
    void theOffSwitchLeavesTheDataSourceAsItIs() {
        DataSource own = new DriverManagerDataSource(url);
        add("own", context -> own);
        builder.properties("tagcache.jdbc.enabled=off");
        start();

        assertThat(bean("own")).isSameAs(own);
    }
}
