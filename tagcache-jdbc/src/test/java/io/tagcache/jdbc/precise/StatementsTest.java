package io.tagcache.jdbc.precise;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.tagcache.jdbc.precise.Case.Sql;
import io.tagcache.jdbc.precise.Case.Write;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.testing.Node;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.h2.api.Trigger;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Each write evicts the queries whose result it can change, and no others. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
public class StatementsTest extends SharedShop {

    @Override
    protected void prepare(Node.Builder builder) {
        direct.batchUpdate(Case.script(database, "schema.sql"));
    }

    @TestFactory
    Stream<DynamicTest> cases() {
        return Case.all(database).stream()
                .map(each -> dynamicTest(each.read().text(), () -> {
                    // A statement's first runs may be coarse. A stale value is a failure in any run.
                    soon().until(() -> needlessEvictions(each, false), List::isEmpty);
                    soon().until(() -> needlessEvictions(each, true), List::isEmpty);
                }));
    }

    private List<String> needlessEvictions(Case each, boolean literals) throws SQLException {
        direct.batchUpdate(Case.script(database, "rows.sql"));
        nodes.settle();
        nodes.reader
                .manager()
                .getCacheNames()
                .forEach(name -> nodes.reader.cache(name).clear());
        // A temporary table belongs to its connection.
        try (Connection connection = nodes.dataSource.getConnection()) {
            return needlessEvictions(each, literals, connection);
        }
    }

    private List<String> needlessEvictions(Case each, boolean literals, Connection connection) throws SQLException {
        Sql read = each.read().fill(literals);
        Object[] parameters = read.parameters().toArray();
        List<String> needless = new ArrayList<>();
        for (Write write : each.writes()) {
            Sql sql = write.template().fill(literals);
            List<String> before = nodes.cache(read.text(), parameters);

            run(connection, sql);

            int loads = nodes.queries.loads();
            List<String> cached = nodes.queries.cached(read.text(), parameters);
            if (write.keeps() && nodes.queries.loads() > loads) {
                needless.add(sql.toString());
            }
            List<String> actual = nodes.queries.uncached(read.text(), parameters);
            if (!cached.equals(actual) || before.equals(actual) != write.keeps()) {
                throw new IllegalStateException("After %s, the result went from %s to %s, and the cache gave %s"
                        .formatted(sql, before, actual, cached));
            }
        }
        return needless;
    }

    private static void run(Connection connection, Sql sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql.text())) {
            for (int i = 0; i < sql.parameters().size(); i++) {
                statement.setObject(i + 1, sql.parameters().get(i));
            }
            statement.execute();
        }
    }

    /** H2's triggers are classes, so nothing shows that this one changes only its own row. */
    public static final class Stamp implements Trigger {

        @Override
        public void fire(Connection connection, Object[] before, Object[] after) {
            after[2] = LocalDateTime.of(2001, 1, 1, 0, 0);
        }
    }
}
