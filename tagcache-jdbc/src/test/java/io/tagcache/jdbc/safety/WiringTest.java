package io.tagcache.jdbc.safety;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.pool.DruidPooledConnection;
import com.zaxxer.hikari.HikariDataSource;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Jdbc;
import io.tagcache.jdbc.testing.Logs;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.Stack;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.DelegatingConnection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The data sources of an application are followed, or it does not start. */
class WiringTest {

    private static final String NAME = "select name from owner where id = 1";
    private static final String RENAME = "update owner set name = 'new' where id = 1";

    private final String url = Shop.create(Database.H2);

    @BeforeEach
    void insertAnOwner() {
        Database.direct(url).update("insert into owner (id, name) values (1, 'old')");
    }

    @Test
    void oneLineNamesTheFollowedDataSources() {
        Node.Builder builder = TwoNodes.on(url);
        Stack.with(builder, () -> Stack.hikari(url));
        Stack.with(builder, "reporting", () -> Stack.dbcp2(url));
        try (Logs logs = new Logs();
                Node unused = builder.start()) {
            assertThat(logs.infosWith("reporting")).singleElement(STRING).contains("dataSource");
        }
    }

    @Test
    void aDataSourceWhoseConnectionsAreOfAFinalClassStopsStartUp() {
        Node.Builder builder = Stack.with(TwoNodes.on(url), "sealedOff", () -> new ReturnsFinal(url));

        assertThatThrownBy(() -> builder.start().close())
                .hasStackTraceContaining("sealedOff")
                .hasStackTraceContaining(FinalConnection.class.getSimpleName());
    }

    @Test
    void aDataSourceWhoseConnectionsAreOfItsOwnInterfaceIsFollowed() {
        try (TwoNodes nodes = new TwoNodes(Stack.with(TwoNodes.on(url), () -> new ReturnsSubtype(url))).settle()) {
            nodes.assertEvicts(NAME, () -> {
                try (OwnConnection connection =
                        nodes.writer.bean(ReturnsSubtype.class).getConnection()) {
                    Jdbc.run(connection, RENAME);
                }
            });
        }
    }

    @Test
    void druidsOwnWaysToGetAConnectionAreFollowed() {
        try (TwoNodes nodes = new TwoNodes(Stack.DRUID.on(url)).settle()) {
            DruidDataSource druid = (DruidDataSource) nodes.dataSource;
            List<Callable<DruidPooledConnection>> ways = List.of(druid::getConnection, () -> druid.getConnection(5000));
            for (Callable<DruidPooledConnection> way : ways) {
                nodes.assertEvicts(NAME, () -> {
                    try (DruidPooledConnection connection = way.call()) {
                        Jdbc.run(connection, "update owner set name = concat(name, '!') where id = 1");
                    }
                });
            }
            soon().untilAsserted(() -> assertThat(druid.getActiveCount()).isZero());
        }
    }

    @Test
    void aPoolThatIsDerivedFromAnotherIsFollowedLikeIt() {
        try (TwoNodes nodes = new TwoNodes(TwoNodes.on(url).beans(TwoPools.class)).settle()) {
            JdbcTemplate second = new JdbcTemplate(nodes.writer.context().getBean("second", DataSource.class));

            nodes.assertKeeps(NAME, () -> second.update("update owner set name = 'new' where id = 2"));
            nodes.assertEvicts(NAME, () -> second.update(RENAME));
        }
    }

    @Test
    void aLiquibaseMigrationOnItsOwnUserEvictsAndALaterStartWithNoneDoesNot(@TempDir Path directory)
            throws IOException {
        Path changes = Files.writeString(
                directory.resolve("changes.sql"), "--liquibase formatted sql\n--changeset shop:1\n" + RENAME + ";\n");
        Node.Builder builder = TwoNodes.on(url);
        try (TwoNodes nodes = new TwoNodes(builder).settle()) {
            builder.autoConfigure("Liquibase")
                    .properties(
                            "spring.liquibase.change-log=file:" + changes,
                            "spring.liquibase.user=sa",
                            "spring.liquibase.analytics-enabled=false");

            nodes.assertEvicts(NAME, () -> builder.start().close());

            nodes.settle().cache(NAME);
            builder.start().close();
            assertThat(nodes.hits(NAME)).isTrue();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class TwoPools {

        @Bean
        @Primary
        HikariDataSource first(Environment environment) {
            return Stack.hikari(environment.getRequiredProperty("spring.datasource.url"));
        }

        @Bean
        DataSource second(HikariDataSource first) {
            return DataSourceBuilder.derivedFrom(first).build();
        }
    }

    interface OwnConnection extends Connection {}

    static class ReturnsSubtype extends DriverManagerDataSource {

        ReturnsSubtype(String url) {
            super(url);
        }

        @Override
        public OwnConnection getConnection() throws SQLException {
            ProxyFactory factory = new ProxyFactory(super.getConnection());
            factory.setInterfaces(OwnConnection.class);
            return (OwnConnection) factory.getProxy();
        }
    }

    static final class FinalConnection extends DelegatingConnection<Connection> {

        FinalConnection(Connection target) {
            super(target);
        }
    }

    static class ReturnsFinal extends DriverManagerDataSource {

        ReturnsFinal(String url) {
            super(url);
        }

        @Override
        public FinalConnection getConnection() throws SQLException {
            return new FinalConnection(super.getConnection());
        }
    }
}
