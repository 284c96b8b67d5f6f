package io.tagcache.jdbc.journal;

import static io.tagcache.jdbc.testing.Database.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.generated.RandomQueries;
import io.tagcache.jdbc.testing.generated.RandomSchema;
import io.tagcache.jdbc.testing.generated.RandomWrites;
import io.tagcache.jdbc.testing.generated.Sql;
import io.tagcache.testing.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Generated schemas, queries and writes, half of which the database's own client makes. Once the journal is empty, every
 * cached query equals the uncached one. The properties {@code tagcache.test.schemas} and {@code tagcache.test.seed} ask for
 * other runs.
 */
class OutsidePropertyTest {

    private static final int SCHEMAS = Integer.getInteger("tagcache.test.schemas", 2);
    private static final long SEED = Long.getLong("tagcache.test.seed", 1);
    private static final int QUERIES = 25;
    private static final int ROUNDS = 20;

    @TempDir
    Path directory;

    private int changedFromOutside;
    private int unchanged;
    private int kept;

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("io.tagcache.jdbc.journal.Outside#databases")
    void aCachedQueryEqualsTheUncachedOneWhoeverWrites(Database database) throws IOException {
        Journaled db = new Journaled(database);
        try (Node node = db.nodes().properties(Journaled.INSTALL).start()) {
            for (long seed = SEED; seed < SEED + SCHEMAS; seed++) {
                RandomSchema schema = new RandomSchema(database, seed);
                schema.create().forEach(db.outside::execute);
                Journaled.waitOneSecond();
                for (String table : List.of("t0", "t1", "t2")) {
                    Journaled.hit(node, "select count(*), " + seed + " from " + table);
                }
                check(database, db, node, schema, seed);
                schema.drop().forEach(db.outside::execute);
            }
        }
        // A journal that evicted everything would pass, and so would writes that changed nothing.
        assertThat(changedFromOutside).isGreaterThan(5 * SCHEMAS);
        assertThat(kept).isGreaterThan(unchanged / 2);
    }

    private void check(Database database, Journaled db, Node node, RandomSchema schema, long seed) throws IOException {
        Random random = new Random(seed);
        List<Sql> queries = Stream.generate(new RandomQueries(schema, seed)::next)
                .limit(QUERIES)
                .toList();
        RandomWrites writes = new RandomWrites(schema, seed);
        List<List<String>> results = compare(node, queries, null, "seed " + seed);
        for (int round = 0; round < ROUNDS; round++) {
            String own = scriptOf(writes.next());
            for (String statement : Pattern.compile(";\n").splitAsStream(own).toList()) {
                mayBreakConstraint(() -> node.bean(JdbcTemplate.class).execute(statement));
            }
            db.awaitEmpty();
            results = compare(node, queries, null, "seed " + seed + ", after the node's " + own);

            String script = scriptOf(writes.next());
            if (round == ROUNDS - 1) {
                script = "truncate table t2;";
            } else if (round % 5 == 1) {
                script = bulkLoad(database, random, round);
            } else if (round % 5 == 3) {
                script = asProcedure(database, script);
            }
            String run = script;
            mayBreakConstraint(() -> Outside.run(db.url, run));
            db.awaitEmpty();
            if (round == ROUNDS - 1 && database != POSTGRESQL) {
                Journaled.waitOneSecond();
            }
            results = compare(node, queries, results, "seed " + seed + ", after the client's " + script);
        }
    }

    private static void mayBreakConstraint(Runnable write) {
        Throwable failure = catchThrowable(write::run);
        if (failure != null) {
            assertThat(failure.getMessage())
                    .doesNotContainIgnoringCase("syntax")
                    .doesNotContain("tagcache_");
        }
    }

    /** Returns the results, and counts how they differ from those before an outside write. */
    private List<List<String>> compare(Node node, List<Sql> queries, List<List<String>> before, String story) {
        Queries cache = node.bean(Queries.class);
        List<List<String>> results = new ArrayList<>();
        for (Sql query : queries) {
            Object[] parameters = query.parameters().toArray();
            int loads = cache.loads();
            List<String> cached = cache.cached(query.text(), parameters);
            assertThat(cached).as("%s with %s", query, story).isEqualTo(cache.uncached(query.text(), parameters));
            if (before != null && cached.equals(before.get(results.size()))) {
                unchanged++;
                kept += cache.loads() == loads ? 1 : 0;
            } else if (before != null) {
                changedFromOutside++;
            }
            results.add(cached);
        }
        node.awaitFills();
        return results;
    }

    private String bulkLoad(Database database, Random random, int round) throws IOException {
        String table = "t" + random.nextInt(3);
        Path file = Files.writeString(
                directory.resolve("rows"),
                "%d\t%d\t%d\t1\n".formatted(100 + round, 1 + random.nextInt(4), random.nextInt(3)));
        return database == POSTGRESQL
                ? "\\copy " + table + " (id, p, a, b) from '" + file + "'"
                : "load data local infile '" + file + "' into table " + table + " (id, p, a, b);";
    }

    private static String asProcedure(Database database, String statements) {
        return database == POSTGRESQL
                ? "create or replace procedure job() language sql as $$ " + statements + " $$; call job();"
                : "delimiter //\ncreate or replace procedure job() begin " + statements + " end//\ncall job()//";
    }

    private static String scriptOf(Sql write) {
        return write.runs().stream()
                .map(run -> {
                    Iterator<Object> values = run.iterator();
                    return Pattern.compile("\\?").matcher(write.text()).replaceAll(mark -> {
                        Object value = values.next();
                        return value instanceof String text ? "'" + text + "'" : String.valueOf(value);
                    });
                })
                .collect(Collectors.joining(";\n", "", ";\n"));
    }
}
