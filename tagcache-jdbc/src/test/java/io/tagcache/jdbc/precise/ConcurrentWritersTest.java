package io.tagcache.jdbc.precise;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.jdbc.testing.generated.RandomQueries;
import io.tagcache.jdbc.testing.generated.RandomSchema;
import io.tagcache.jdbc.testing.generated.RandomWrites;
import io.tagcache.jdbc.testing.generated.Sql;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * In each round both nodes write and read at once, on a generated schema, and the readers bring queries that nobody has
 * run yet. When all have returned, every cached query equals the uncached one. The seed fixes all but the timing.
 */
class ConcurrentWritersTest {

    private static final long SEED = Long.getLong("tagcache.test.seed", 1);
    private static final int ROUNDS = Integer.getInteger("tagcache.test.steps", 25);
    private static final int QUERIES = 16;

    static Stream<Arguments> levels() {
        return Database.chosen().stream()
                .flatMap(database -> Stream.of(Isolation.values())
                        .filter(level -> level != Isolation.DEFAULT)
                        .map(level -> Arguments.of(database, level)));
    }

    @ParameterizedTest
    @MethodSource("levels")
    void noEntryIsStaleOnceTheWritersHaveReturned(Database database, Isolation level) {
        long seed = SEED * 10 + level.value();
        RandomSchema schema = new RandomSchema(database, seed);
        String url = database.fresh();
        schema.create().forEach(Database.direct(url)::execute);
        RandomQueries newQueries = new RandomQueries(schema, seed);
        RandomWrites newWrites = new RandomWrites(schema, seed);
        Random random = new Random(seed);
        List<Sql> queries = new ArrayList<>();
        int compared = 0;
        int hits = 0;
        AtomicInteger committed = new AtomicInteger();
        try (TwoNodes nodes = new TwoNodes(TwoNodes.on(url)).settle()) {
            List<Node> both = List.of(nodes.reader, nodes.writer);
            for (int round = 0; round < ROUNDS; round++) {
                queries.addAll(0, List.of(newQueries.next(), newQueries.next()));
                queries.subList(Math.min(QUERIES, queries.size()), queries.size())
                        .clear();
                List<Runnable> work = new ArrayList<>();
                List<Sql> written = new ArrayList<>();
                for (Node node : both) {
                    List<Sql> writes = Stream.generate(newWrites::next)
                            .limit(1L + random.nextInt(2))
                            .toList();
                    written.addAll(writes);
                    Runnable write = () -> {
                        writes.forEach(sql -> run(node, sql));
                        // What it reads before its end must not be shared.
                        read(node, queries.subList(0, 2));
                    };
                    Ending writersEnding = Ending.values()[random.nextInt(4) % 3];
                    Ending readersEnding = random.nextBoolean() ? Ending.COMMIT : Ending.NO_TRANSACTION;
                    work.add(() -> committed.addAndGet(attempt(node, level, writersEnding, write) ? 1 : 0));
                    work.add(() -> attempt(node, level, readersEnding, () -> read(node, queries)));
                }

                Background.together(work.size(), worker -> {
                    work.get(worker).run();
                    return worker;
                });

                for (Node node : both) {
                    Queries own = node.bean(Queries.class);
                    for (Sql query : queries) {
                        int loads = own.loads();
                        assertThat(own.cached(query.text(), query.parameters().toArray()))
                                .as("With seed %d, in round %d, %s after %s", SEED, round, query, written)
                                .isEqualTo(own.uncached(
                                        query.text(), query.parameters().toArray()));
                        compared++;
                        hits += own.loads() == loads ? 1 : 0;
                    }
                }
            }
        }
        assertThat(committed.get()).as("writers that committed").isGreaterThan(ROUNDS / 4);
        assertThat(hits).as("hits").isGreaterThan(compared * 3 / 5);
    }

    /** Returns whether the work was committed. It may break a constraint, or lose to another transaction. */
    private static boolean attempt(Node node, Isolation level, Ending ending, Runnable work) {
        TransactionTemplate transactions = new TransactionTemplate(node.bean(PlatformTransactionManager.class));
        transactions.setIsolationLevel(level.value());
        try {
            if (ending == Ending.NO_TRANSACTION) {
                work.run();
            } else {
                transactions.executeWithoutResult(transaction -> {
                    work.run();
                    if (ending == Ending.ROLLBACK) {
                        transaction.setRollbackOnly();
                    }
                });
            }
            return ending != Ending.ROLLBACK;
        } catch (DataAccessException | TransactionException refused) {
            return false;
        }
    }

    private static void run(Node node, Sql sql) {
        JdbcTemplate jdbc = node.bean(JdbcTemplate.class);
        if (sql.runs().size() == 1) {
            jdbc.update(sql.text(), sql.parameters().toArray());
        } else {
            jdbc.batchUpdate(sql.text(), sql.runs().stream().map(List::toArray).toList());
        }
    }

    private static void read(Node node, List<Sql> queries) {
        queries.forEach(query ->
                node.bean(Queries.class).cached(query.text(), query.parameters().toArray()));
    }

    private enum Ending {
        COMMIT,
        NO_TRANSACTION,
        ROLLBACK
    }
}
