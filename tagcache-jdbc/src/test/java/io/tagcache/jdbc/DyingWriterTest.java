package io.tagcache.jdbc;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.h2.tools.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** A service that only writes, and is killed at the worst moment: after its commit and before its eviction. */
class DyingWriterTest {

    private static final String NAME = "select name from owner where id = 1";

    @ParameterizedTest(name = "it dies after {0}")
    @ValueSource(strings = {"commit", "executeUpdate"})
    void theWriteOfANodeThatDiesIsEvictedByTheOthers(String fatalCall) throws SQLException {
        String url = Shop.create(Database.H2);
        Database.direct(url).update("insert into owner (id, name) values (1, 'old')");
        int port = RedisServer.freePort();
        Server server = Server.createTcpServer("-tcpPort", String.valueOf(port)).start();
        Node.Builder nodes = TwoNodes.on(url).withoutProperty("tagcache.near.lease");
        try (Node reader = nodes.start();
                NodeProcess writer = nodes.beans(DyingDataSource.class, Writer.class)
                        .properties(
                                "spring.application.name=writer",
                                "remote-url=" + url.replace("h2:mem:", "h2:tcp://127.0.0.1:" + port + "/mem:"),
                                "fatal-call=" + fatalCall)
                        .fork()) {
            Queries queries = reader.bean(Queries.class);
            await().until(() -> Queries.hits(queries, NAME));

            writer.send(fatalCall);

            await().until(() -> !writer.isRunning());
            assertThat(queries.uncached(NAME)).containsExactly("new");
            await().atMost(Duration.ofSeconds(20))
                    .until(() -> queries.cached(NAME).equals(List.of("new")));
        } finally {
            server.stop();
        }
    }

    /** The update has no intent of its own, since nobody watched its table when it began. */
    @Test
    void aWriteThatWasUnderWayWhenItsTableWasFirstCachedIsEvictedByTheOthers() throws SQLException {
        String url = Shop.create(Database.H2);
        JdbcTemplate direct = Database.direct(url);
        direct.update("insert into owner (id, name) values (1, 'old')");
        int port = RedisServer.freePort();
        Server server = Server.createTcpServer("-tcpPort", String.valueOf(port)).start();
        String remote = url.replace("h2:mem:", "h2:tcp://127.0.0.1:" + port + "/mem:") + ";LOCK_TIMEOUT=60000";
        Node.Builder nodes = TwoNodes.on(url).withoutProperty("tagcache.near.lease");
        try (Node reader = nodes.start();
                NodeProcess writer = nodes.beans(DyingDataSource.class, Writer.class)
                        .properties(
                                "spring.application.name=writer", "remote-url=" + remote, "fatal-call=executeUpdate")
                        .fork();
                Connection holder = DriverManager.getConnection(url)) {
            holder.setAutoCommit(false);
            holder.createStatement().execute(NAME + " for update");
            writer.send("executeUpdate");
            String waiting = "select count(*) from information_schema.sessions where blocker_id is not null";
            await().until(() -> direct.queryForObject(waiting, Integer.class) > 0);
            Queries queries = reader.bean(Queries.class);
            await().until(() -> Queries.hits(queries, NAME));

            holder.rollback();

            await().until(() -> !writer.isRunning());
            await().atMost(Duration.ofSeconds(20))
                    .until(() -> queries.cached(NAME).equals(List.of("new")));
        } finally {
            server.stop();
        }
    }

    record Writer(JdbcTemplate jdbc, TransactionTemplate transactions) implements NodeProcess.Commands {

        @Override
        public String run(String fatalCall) {
            Runnable write = () -> jdbc.update("update owner set name = ? where id = 1", "new");
            if (fatalCall.equals("commit")) {
                transactions.executeWithoutResult(transaction -> write.run());
            } else {
                write.run();
            }
            return "survived";
        }
    }

    /** Halts the JVM when a call to the driver has returned. */
    static class DyingDataSource extends DriverManagerDataSource {

        private final String fatalCall;

        DyingDataSource(Environment environment) {
            super(environment.getRequiredProperty("remote-url"));
            this.fatalCall = environment.getRequiredProperty("fatal-call");
        }

        @Override
        public Connection getConnection() throws SQLException {
            return (Connection) dying(super.getConnection(), Connection.class);
        }

        private Object dying(Object target, Class<?> type) {
            return Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                        Object result = method.invoke(target, arguments);
                        if (method.getName().equals(fatalCall)) {
                            Runtime.getRuntime().halt(1);
                        }
                        return method.getName().equals("prepareStatement")
                                ? dying(result, method.getReturnType())
                                : result;
                    });
        }
    }
}
