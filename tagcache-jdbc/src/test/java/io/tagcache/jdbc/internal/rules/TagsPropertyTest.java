package io.tagcache.jdbc.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.generated.RandomQueries;
import io.tagcache.jdbc.testing.generated.RandomSchema;
import io.tagcache.jdbc.testing.generated.RandomWrites;
import io.tagcache.jdbc.testing.generated.Sql;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whenever a write changes a query's result, their tags meet. The database is the oracle. The property
 * {@code tagcache.test.schemas} asks for a longer run, and {@code tagcache.test.seed} for another first seed.
 */
class TagsPropertyTest {

    private static final int QUERIES = 40;
    private static final int WRITES = 50;

    private int changed;
    private int unchanged;
    private int kept;

    static List<Database> databases() {
        return Database.chosen();
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aWriteThatChangesAResultEvictsIt(Database database) throws SQLException {
        int schemas = Integer.getInteger("tagcache.test.schemas", database == Database.H2 ? 60 : 20);
        long first = Long.getLong("tagcache.test.seed", 1);
        String url = database.fresh();
        try (Session session = new Session(database == Database.H2 ? url + ";QUERY_CACHE_SIZE=100" : url)) {
            for (long seed = first; seed < first + schemas; seed++) {
                RandomSchema schema = new RandomSchema(database, seed);
                session.define(schema.create());
                assertThat(session.catalogue.warnings()).isEmpty();
                check(session, schema, seed);
                try (Statement statement = session.connection.createStatement()) {
                    for (String sql : schema.drop()) {
                        statement.execute(sql);
                    }
                }
            }
        }
        // Rules that evict everything would pass, and so would writes that change nothing.
        assertThat(changed).isGreaterThan(schemas * 30);
        assertThat(kept).isGreaterThan(unchanged * 3 / 5);
    }

    private void check(Session session, RandomSchema schema, long seed) throws SQLException {
        Random random = new Random(seed);
        RandomQueries generator = new RandomQueries(schema, seed);
        RandomWrites writes = new RandomWrites(schema, seed);
        List<Sql> queries = new ArrayList<>();
        List<Session.Result> cached = new ArrayList<>();
        for (int step = 0; step < WRITES; step++) {
            while (queries.size() < QUERIES) {
                Sql query = generator.next();
                Session.Result result = session.query(query, random.nextBoolean());
                assertThat(result.plan().readsAnything() || result.plan().doubt() != null)
                        .as(() -> query + ": " + result.plan().problem())
                        .isFalse();
                queries.add(query);
                cached.add(result);
            }
            // The others are watched only by the time of the commit.
            Set<String> watched = new HashSet<>();
            cached.subList(0, random.nextInt(4) == 0 ? random.nextInt(4) : QUERIES)
                    .forEach(result -> watched.addAll(result.plan().watches()));
            List<Sql> write = random.nextInt(5) == 0 ? writes.nextFamily() : List.of(writes.next());
            Session.Written written = session.write(write.get(0), Watches.of(watched), random.nextBoolean());
            for (Sql later : write.subList(1, write.size())) {
                written = written.and(session.write(later, Watches.of(watched), true));
            }
            List<RowChange> changes = written.changes();
            if (written.failed() && write.get(0).runs().size() == 1) {
                continue;
            }
            for (int i = 0; i < QUERIES; i++) {
                Sql query = queries.get(i);
                Session.Result old = cached.get(i);
                Session.Result now = session.query(query, random.nextBoolean());
                boolean evicted = old.isEvictedBy(written);
                if (!now.rows().equals(old.rows())) {
                    changed++;
                    assertThat(evicted)
                            .as(() -> "seed %d%n%s%n%s%nwas %s%nis %s%nhas %s%nafter %s%n%s"
                                    .formatted(
                                            seed,
                                            String.join(
                                                    ";\n",
                                                    schema.create().stream()
                                                            .filter(sql -> sql.startsWith("create"))
                                                            .toList()),
                                            query,
                                            old.rows(),
                                            now.rows(),
                                            old.tags(),
                                            write,
                                            changes))
                            .isTrue();
                } else {
                    unchanged++;
                    kept += evicted ? 0 : 1;
                }
                cached.set(i, evicted ? now : old);
            }
            queries.subList(0, 2).clear();
            cached.subList(0, 2).clear();
        }
    }
}
