package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tagcache.jdbc.RandomSql.Sql;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.Stack;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * After any write, in any kind of transaction, each cached query on another node equals the uncached one. And each
 * statement has the outcome, and the database the final state, that they have with the module turned off.
 */
class DifferentialTest {

    private static final long SEED = Long.getLong("tagcache.test.seed", 1);
    private static final int STEPS = Integer.getInteger("tagcache.test.steps", 100);

    static Stream<Arguments> stacks() {
        return Stack.withDatabases(
                Stack.HIKARI, Stack.DRUID, Stack.DYNAMIC_DATASOURCE, Stack.SHARDINGSPHERE, Stack.JTA);
    }

    @ParameterizedTest
    @MethodSource("stacks")
    void aCachedQueryAlwaysEqualsTheUncachedOneAndTheDatabaseEndsAsWithoutTheModule(Stack stack, Database database)
            throws SQLException {
        int steps = stack == Stack.HIKARI ? STEPS : STEPS / 3;
        long seed = SEED + List.of(Stack.values()).indexOf(stack);

        List<String> off = new ArrayList<>();
        String url = Shop.create(database);
        try (Node node = stack.on(url).properties("tagcache.jdbc.enabled=false").start()) {
            RandomWriter writer = new RandomWriter(stack, node, new RandomSql(database, new Random(seed)), seed, off);
            for (int step = 0; step < steps; step++) {
                writer.step(node, () -> {});
            }
            off.addAll(Shop.contents(database, url));
        }

        List<String> on = new ArrayList<>();
        url = Shop.create(database);
        try (TwoNodes nodes = stack.settle(new TwoNodes(stack.on(url)))) {
            RandomWriter writer =
                    new RandomWriter(stack, nodes.writer, new RandomSql(database, new Random(seed)), seed, on);
            Random sample = new Random(seed);
            List<Sql> reads =
                    accepted(nodes.queries, new RandomSql(database, sample).reads(stack == Stack.HIKARI ? 3 : 1));
            Queries own = nodes.writer.bean(Queries.class);
            int loadsBefore = nodes.queries.loads();
            for (int step = 0; step < steps; step++) {
                int from = on.size();
                Supplier<String> story = () -> "with seed " + SEED + ", after " + on.subList(from, on.size());
                // The transaction's own cached calls must see its writes, and leave nothing uncommitted behind.
                writer.step(
                        nodes.reader,
                        () -> compare(
                                own,
                                reads.stream()
                                        .filter(read -> sample.nextInt(5) == 0)
                                        .toList(),
                                story));
                compare(nodes.queries, reads, story);
            }
            assertThat(writer.accepted())
                    .as("writes that the database accepted")
                    .isGreaterThan(steps / 3);
            if (stack.isPrecise()) {
                assertThat(nodes.queries.loads() - loadsBefore)
                        .as("misses, with %s", nodes.report())
                        .isLessThan(steps * reads.size() * 2 / 3);
            } else {
                // Every write evicts all, so only a query that is repeated at once can be a hit.
                nodes.cache(reads.get(0).text(), reads.get(0).parameters().toArray());
            }
            on.addAll(Shop.contents(database, url));
        }

        assertThat(on).isEqualTo(off);
    }

    /** ShardingSphere refuses some queries that the database would run. */
    private static List<Sql> accepted(Queries queries, List<Sql> reads) {
        List<Sql> accepted = reads.stream()
                .filter(read -> catchThrowable(() ->
                                queries.uncached(read.text(), read.parameters().toArray()))
                        == null)
                .toList();
        assertThat(accepted).hasSizeGreaterThan(reads.size() * 2 / 3);
        return accepted;
    }

    private static void compare(Queries queries, List<Sql> reads, Supplier<String> story) {
        for (Sql read : reads) {
            Object[] parameters = read.parameters().toArray();
            assertThat(queries.cached(read.text(), parameters))
                    .as(() -> read + " " + story.get())
                    .isEqualTo(queries.uncached(read.text(), parameters));
        }
    }
}
