package io.tagcache.jdbc.safety;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.baomidou.dynamic.datasource.toolkit.DynamicDataSourceContextHolder;
import io.tagcache.CacheScope;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Dynamic;
import io.tagcache.jdbc.testing.Jdbc;
import io.tagcache.jdbc.testing.Logs;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.Stack;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** A value that was read under one tenant's schema, role, variable or data source never reaches another tenant. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class TenantsTest extends SharedShop {

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    /** Each tenant's name for owner 1. The other is in the schema {@code archive}. */
    private static final Map<String, String> NAMES = Map.of("main", "old", "other", "archived");

    @Override
    protected void prepare(Node.Builder builder) {
        direct.update("insert into archive.owner values (1, 'archived')");
    }

    @AfterEach
    void forgetTheTenant() {
        TENANT.remove();
    }

    private String schemaOf(String tenant) {
        return tenant.equals("other")
                ? database.pick("ARCHIVE", "archive", "archive")
                : database.pick("PUBLIC", "public", "shop");
    }

    private String switchTo(String tenant) {
        return database.pick("set schema ", "set search_path to ", "use ") + schemaOf(tenant);
    }

    /** The tenants take turns, and each must get its own name every time. */
    private static void assertThatEachGetsItsOwn(Function<String, String> read) {
        for (int round = 0; round < 4; round++) {
            NAMES.forEach((tenant, name) -> {
                TENANT.set(tenant);
                assertThat(read.apply(tenant)).as(tenant).isEqualTo(name);
            });
        }
    }

    private static String inTransaction(Node node, String query, ConnectionWork setUp) {
        return node.bean(TransactionTemplate.class).execute(transaction -> {
            node.bean(JdbcTemplate.class).execute((ConnectionCallback<Object>) connection -> {
                setUp.run(connection);
                return null;
            });
            return node.bean(Queries.class).cached(query).get(0);
        });
    }

    /** Starts a node whose sessions end with the test, since a pool does not undo what a statement has set. */
    private Node settled(Node.Builder builder) {
        Node node = builder.beans(Switching.class, Pages.class).start();
        TwoNodes.settle(node, node);
        return node;
    }

    @Test
    void aSchemaThatAStatementSetsBeforeTheCallIsAScope() {
        try (Node node = settled(another())) {
            Function<String, String> read =
                    tenant -> inTransaction(node, NAME, connection -> Jdbc.run(connection, switchTo(tenant)));
            assertThatEachGetsItsOwn(read);

            int loads = node.bean(Queries.class).loads();
            assertThatEachGetsItsOwn(read);
            assertThat(node.bean(Queries.class).loads()).as("each is cached").isEqualTo(loads);

            nodes.jdbc.update("update archive.owner set name = 'changed' where id = 1");
            String changed = read.apply("other");
            nodes.jdbc.update("update archive.owner set name = 'archived' where id = 1");
            assertThat(changed).isEqualTo("changed");
        }
    }

    @Test
    void aSchemaThatIsSetThroughJdbcBeforeTheCallIsAScope() {
        try (Node node = settled(another())) {
            assertThatEachGetsItsOwn(tenant -> inTransaction(node, NAME, connection -> select(connection, tenant)));
        }
    }

    private void select(Connection connection, String tenant) throws SQLException {
        if (database == Database.MARIADB) {
            connection.setCatalog(schemaOf(tenant));
        } else {
            connection.setSchema(schemaOf(tenant));
        }
    }

    @Test
    void aVariableThatIsSetBeforeTheCallIsAScope() {
        String query = database.pick("select @who", "select current_setting('app.who')", "select @who");
        String set = database.pick("set @who = ?", "select set_config('app.who', ?, true)", "set @who = ?");
        try (Node node = settled(another())) {
            assertThatEachGetsItsOwn(tenant -> inTransaction(node, query, connection -> {
                try (PreparedStatement statement = connection.prepareStatement(set)) {
                    statement.setString(1, NAMES.get(tenant));
                    statement.execute();
                }
            }));
        }
    }

    @Test
    void aTenantDoesNotGetTheValueOfACallerWhoSetNothing() {
        try (Node node = settled(another())) {
            nodes.cache(NAME);

            assertThat(inTransaction(node, NAME, connection -> Jdbc.run(connection, switchTo("other"))))
                    .isEqualTo("archived");
            assertThat(nodes.queries.cached(NAME)).containsExactly("old");
        }
    }

    @Test
    void aSchemaThatWasLeftOnAPooledConnectionDoesNotReachOtherCallers() {
        try (Node node = settled(another("spring.datasource.hikari.maximum-pool-size=1"))) {
            nodes.cache("select name from owner where id = 2");
            node.bean(JdbcTemplate.class).execute(switchTo("other"));
            for (int call = 0; call < 3; call++) {
                node.bean(Queries.class).cached(NAME);
                node.awaitFills();
            }

            assertThat(nodes.queries.cached(NAME)).containsExactly("old");
        }
    }

    @Test
    void aSchemaThatTheMethodSetsKeepsItsValueUncachedWithOneWarning() {
        try (Node node = settled(another());
                Logs logs = new Logs()) {
            Switching switching = node.bean(Switching.class);
            switching.setSwitch(this::switchTo);

            assertThatEachGetsItsOwn(tenant -> switching.tenantsName());

            assertThat(logs.warningsWith("tenantsName")).singleElement(STRING).contains("CacheScope");
        }
    }

    @Test
    void aMethodThatHasSetASchemaForOneTenantNoLongerSharesWhatItReadsWithNone() {
        try (Node node = settled(another())) {
            Switching switching = node.bean(Switching.class);
            switching.setSwitch(this::switchTo);
            Supplier<String> name = () -> switching.nameUnlessMain(switchTo("main"));
            TENANT.set("main");
            assertThat(name.get()).isEqualTo("old");
            TENANT.set("other");
            assertThat(switching.nameUnlessMain(switchTo("main") + " "))
                    .as("under another key")
                    .isEqualTo("archived");

            assertThatEachGetsItsOwn(tenant -> name.get());

            Pages pages = node.bean(Pages.class);
            pages.setBody(name);
            TENANT.set("main");
            assertThat(pages.page()).isEqualTo("old");
            assertThatEachGetsItsOwn(tenant -> pages.page());
        }
    }

    @Test
    void aMethodThatHasRoutedItselfForOneTenantNoLongerSharesWhatItReadsByDefault() {
        try (Node node = withDynamicDatasource()) {
            Queries queries = node.bean(Queries.class);
            assertThatEachIsSoonCached(queries, tenant -> routed(tenant, () -> queries.cached(NAME)));
            Pages pages = node.bean(Pages.class);
            pages.setBody(() -> TENANT.get().equals("main")
                    ? queries.uncached(NAME).get(0)
                    : routed("other", () -> queries.uncached(NAME)));
            TENANT.set("other");
            assertThat(pages.page()).isEqualTo("archived");

            assertThatEachGetsItsOwn(tenant -> pages.page());
        }
    }

    @Test
    void aMethodThatFindsASchemaLeftOnItsConnectionIsCachedAgainOnceThatIsGone() {
        try (Node node = settled(another("spring.datasource.hikari.maximum-pool-size=1"))) {
            Queries queries = node.bean(Queries.class);
            node.bean(JdbcTemplate.class).execute(switchTo("other"));
            queries.cached(NAME);
            queries.cached(NAME);
            node.bean(JdbcTemplate.class).execute(switchTo("main"));

            soon().until(() -> Queries.hits(queries, NAME));
        }
    }

    @Test
    void aMethodIsCachedAgainAfterAnotherThreadChoseASchemaWhileItWaited() {
        try (Node node = settled(another())) {
            Switching switching = node.bean(Switching.class);
            switching.setSwitch(this::switchTo);
            Pages pages = node.bean(Pages.class);
            Gate waiting = new Gate();
            pages.setBody(() -> waiting.passWith("first"));
            Background<String> load = Background.call(pages::page);
            waiting.awaitReached();
            TENANT.set("other");
            // The query is in no load, so it counts for the one that waits, which may have caused it.
            node.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                switching.tenantsName();
                node.bean(Queries.class).uncached(NAME);
            });
            waiting.open();
            load.join();

            pages.setBody(() -> UUID.randomUUID().toString());

            soon().until(() -> pages.page().equals(pages.page()));
        }
    }

    @Test
    void aSchemaThatTheMethodSetsIsCachedIfAScopeGivesIt() {
        CacheScope scope = () -> TENANT.get() == null ? null : schemaOf(TENANT.get());
        try (Node node = settled(another().bean(CacheScope.class, scope))) {
            Switching switching = node.bean(Switching.class);
            switching.setSwitch(this::switchTo);
            assertThatEachGetsItsOwn(tenant -> switching.tenantsName());
            int runs = switching.runs();

            assertThatEachGetsItsOwn(tenant -> switching.tenantsName());

            assertThat(switching.runs()).isEqualTo(runs);
        }
    }

    @Test
    void aSchemaThatTheMethodSetsIsCachedIfTheMethodIsNotScoped() {
        try (Node node = settled(another())) {
            Switching switching = node.bean(Switching.class);
            switching.setSwitch(this::switchTo);
            TENANT.set("other");

            soon().until(() -> {
                int runs = switching.runs();
                return switching.sharedName().equals("archived") && switching.runs() == runs;
            });
        }
    }

    @Test
    void aSchemaThatADataSourceSetsOnEachConnectionDoesNotReachAnotherTenant() {
        Node.Builder builder = Stack.with(another(), "pool", () -> Stack.hikari(url))
                .initializer(context -> context.registerBean(
                        "dataSource",
                        DataSource.class,
                        () -> new DelegatingDataSource(context.getBean("pool", DataSource.class)) {
                            @Override
                            public Connection getConnection() throws SQLException {
                                Connection connection = super.getConnection();
                                select(connection, Objects.requireNonNullElse(TENANT.get(), "main"));
                                return connection;
                            }
                        },
                        definition -> definition.setPrimary(true)));
        try (Node node = builder.start()) {
            TwoNodes.settle(nodes.reader, node);

            assertThatEachGetsItsOwn(
                    tenant -> node.bean(Queries.class).cached(NAME).get(0));
        }
    }

    @Test
    void theLookupKeyOfARoutingDataSourceIsAScope() {
        Node.Builder builder = Stack.with(another(), () -> {
            AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return Objects.requireNonNullElse(TENANT.get(), "main");
                }
            };
            routing.setTargetDataSources(Map.of(
                    "main", new DriverManagerDataSource(url), "other", new DriverManagerDataSource(otherDatabase())));
            return routing;
        });
        try (Node node = settled(builder)) {
            assertThatEachIsSoonCached(
                    node.bean(Queries.class),
                    tenant -> node.bean(Queries.class).cached(NAME).get(0));
        }
    }

    @Test
    void theKeyOfDynamicDatasourceIsAScope() {
        try (Node node = withDynamicDatasource()) {
            Queries queries = node.bean(Queries.class);
            assertThatEachIsSoonCached(queries, tenant -> routed(tenant, () -> queries.cached(NAME)));
        }
    }

    private Node withDynamicDatasource() {
        return settled(another("second-url=" + otherDatabase()).beans(Dynamic.class));
    }

    private static String routed(String tenant, Supplier<List<String>> query) {
        DynamicDataSourceContextHolder.push(tenant.equals("main") ? "master" : "second");
        try {
            return query.get().get(0);
        } finally {
            DynamicDataSourceContextHolder.poll();
        }
    }

    private static String otherDatabase() {
        String other = Shop.create(Database.H2);
        Database.direct(other).update("insert into owner (id, name) values (1, 'archived')");
        return other;
    }

    private static void assertThatEachIsSoonCached(Queries queries, Function<String, String> read) {
        soon().until(() -> {
            int loads = queries.loads();
            assertThatEachGetsItsOwn(read);
            return queries.loads() == loads;
        });
    }

    private interface ConnectionWork {

        void run(Connection connection) throws SQLException;
    }

    static class Pages {

        private Supplier<String> body;

        public void setBody(Supplier<String> body) {
            this.body = body;
        }

        @CacheTagged
        public String page() {
            return body.get();
        }
    }

    /** Its methods switch to the tenant's schema by themselves. */
    static class Switching {

        private final JdbcTemplate jdbc;
        private final AtomicInteger runs = new AtomicInteger();
        private UnaryOperator<String> switchTo;

        Switching(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        public void setSwitch(UnaryOperator<String> switchTo) {
            this.switchTo = switchTo;
        }

        public int runs() {
            return runs.get();
        }

        @CacheTagged
        @Transactional
        public String tenantsName() {
            runs.incrementAndGet();
            jdbc.execute(switchTo.apply(TENANT.get()));
            return jdbc.queryForObject(NAME, String.class);
        }

        /** Leaves the connection alone for the main tenant, and puts it back after another. */
        @CacheTagged
        @Transactional
        public String nameUnlessMain(String switchBack) {
            if (TENANT.get().equals("main")) {
                return jdbc.queryForObject(NAME, String.class);
            }
            String name = tenantsName();
            jdbc.execute(switchBack);
            return name;
        }

        @CacheTagged(scoped = false)
        @Transactional
        public String sharedName() {
            return tenantsName();
        }
    }
}
