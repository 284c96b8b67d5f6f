package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** With auto-commit no lock holds a row between the query for its old values and its update. */
class AutoCommitRaceTest {

    private static final String OF_OWNER = "select name from pet where owner_id = ?";

    private final AtomicReference<Gate> beforeUpdate = new AtomicReference<>();

    /** In the second case the update seems to change nothing, since it sets what the row had when it was read. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            update pet set name = 'Max' where id = 5               | update pet set owner_id = 2 where id = 5 | 2
            update pet set name = 'Rex', owner_id = 1 where id = 5 | update pet set name = 'Bo' where id = 5  | 1
            """)
    void aRowThatAnotherWriterChangesInBetweenIsEvictedWhereItIsNow(String update, String rival, int owner) {
        String url = Shop.create(Database.H2);
        Database.direct(url).update("insert into owner (id) values (1), (2), (3)");
        Database.direct(url).update("insert into pet values (5, 'Rex', 1), (6, 'Tom', 3)");
        Node.Builder builder = TwoNodes.on(url);
        try (TwoNodes nodes = new TwoNodes(
                builder.start(), builder.bean(DataSource.class, gated(url)).start())) {
            nodes.cache("select owner_id from pet where id = 5");
            nodes.settle().assertKeeps("select name from pet where owner_id = 3", () -> nodes.jdbc.update(update));
            Database.direct(url).update("update pet set name = 'Rex' where id = 5");
            Gate gate = new Gate();
            beforeUpdate.set(gate);
            Background<Integer> writer = Background.call(() -> nodes.jdbc.update(update));
            gate.awaitReached();
            nodes.reader.bean(JdbcTemplate.class).update(rival);
            var before = nodes.cache(OF_OWNER, owner);

            gate.open();
            writer.join();

            assertThat(nodes.queries.cached(OF_OWNER, owner))
                    .isEqualTo(nodes.queries.uncached(OF_OWNER, owner))
                    .isNotEqualTo(before);
        }
    }

    private DataSource gated(String url) {
        return new DriverManagerDataSource(url) {
            @Override
            public Connection getConnection() throws SQLException {
                return (Connection) gated(super.getConnection(), Connection.class);
            }
        };
    }

    private Object gated(Object target, Class<?> type) {
        return Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Gate gate = method.getName().equals("executeUpdate") ? beforeUpdate.getAndSet(null) : null;
                    if (gate != null) {
                        gate.pass();
                    }
                    Object result = method.invoke(target, arguments);
                    return method.getName().equals("createStatement") ? gated(result, method.getReturnType()) : result;
                });
    }
}
