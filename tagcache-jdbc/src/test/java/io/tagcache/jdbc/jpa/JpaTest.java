package io.tagcache.jdbc.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.jpa.Clinic.Read;
import io.tagcache.jdbc.jpa.Clinic.Write;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Derived tags through Hibernate, whose persistence context reads and writes with no SQL at the time. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class JpaTest {

    private static final long SEED = Long.getLong("tagcache.test.seed", 1);
    private static final int STEPS = Integer.getInteger("tagcache.test.steps", 80);
    private static final int OWNERS = 3;

    @Parameter
    Database database;

    private TwoNodes nodes;
    private Clinic writes;
    private Clinic reads;

    @BeforeParameterizedClassInvocation
    void start(Database chosen) {
        Node.Builder builder = TwoNodes.on(chosen.fresh());
        // Hibernate's DDL evicts during start-up, which under a new key prefix would wait for a whole lease.
        builder.start().close();
        nodes = new TwoNodes(builder.jpa()
                .beans(Clinic.class)
                .properties(
                        "spring.jpa.hibernate.ddl-auto=update", "spring.jpa.properties.hibernate.jdbc.batch_size=10"));
        writes = nodes.writer.bean(Clinic.class);
        reads = nodes.reader.bean(Clinic.class);
    }

    @AfterParameterizedClassInvocation
    void stop() {
        nodes.close();
    }

    @BeforeEach
    void nameTwoOwners() {
        writes.write(Write.RENAME, 1, "old");
        writes.write(Write.RENAME, 2, "other");
    }

    /** Runs code as open-in-view runs a request. */
    private static void inView(Node node, Runnable request) {
        EntityManagerFactory factory = node.bean(EntityManagerFactory.class);
        try (EntityManager entities = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(entities));
            try {
                request.run();
            } finally {
                TransactionSynchronizationManager.unbindResource(factory);
            }
        }
    }

    @ParameterizedTest(name = "open-in-view: {0}")
    @ValueSource(booleans = {false, true})
    void aCachedReadAlwaysEqualsTheUncachedOne(boolean openInView) {
        Random random = new Random(SEED);
        List<Call> calls = new ArrayList<>();
        for (Read read : Read.values()) {
            for (long id = 1; id <= OWNERS; id++) {
                calls.add(new Call(read, id));
            }
        }
        int loadsBefore = reads.loads();
        for (int step = 0; step < STEPS; step++) {
            Write write = List.of(Write.values()).get(random.nextInt(Write.values().length));
            long id = 1L + random.nextInt(OWNERS);
            String name = "n" + step;
            boolean rollBack = random.nextInt(6) == 0;
            Call own = calls.get(random.nextInt(calls.size()));
            String after = "With seed %d, after %s of %d: ".formatted(SEED, write, id);
            Runnable change = () -> nodes.transactions.executeWithoutResult(transaction -> {
                writes.write(write, id, name);
                // A bulk statement leaves the persistence context behind the database, so that the two may differ.
                if (!write.name().matches("(BULK|NATIVE).*")) {
                    assertThat(writes.cached(own.read, own.id))
                            .as(after + own + " in the transaction")
                            .isEqualTo(writes.uncached(own.read, own.id));
                }
                if (rollBack) {
                    transaction.setRollbackOnly();
                }
            });
            Collections.shuffle(calls, random);
            List<String> answers = new ArrayList<>();
            if (openInView) {
                inView(nodes.writer, change);
                for (int from = 0; from < calls.size(); from += OWNERS) {
                    List<Call> request = calls.subList(from, from + OWNERS);
                    inView(nodes.reader, () -> request.forEach(call -> answers.add(reads.cached(call.read, call.id))));
                }
            } else {
                change.run();
                calls.forEach(call -> answers.add(reads.cached(call.read, call.id)));
            }
            for (int i = 0; i < calls.size(); i++) {
                Call call = calls.get(i);
                assertThat(answers.get(i)).as(after + call).isEqualTo(reads.uncached(call.read, call.id));
            }
        }
        assertThat(reads.loads() - loadsBefore).as("misses").isLessThan(STEPS * calls.size() * 2 / 3);
        assertThat(nodes.coarseStatements())
                .map(statement -> statement.path("sql").asText())
                .as("Hibernate's own statements, but for its DDL, are understood")
                .allMatch(statement ->
                        statement.matches("(create|alter) .*") || statement.contains("information_schema"));
    }

    @Test
    void anEntityThatWasFoundByIdSurvivesWritesToOthersAndInserts() {
        reads.cached(Read.NAME, 1);
        int loads = reads.loads();
        nodes.evictions.clear();

        writes.write(Write.RENAME, 2, "changed");
        writes.write(Write.RENAME, 100, "inserted");

        assertThat(reads.cached(Read.NAME, 1)).isEqualTo("old");
        assertThat(reads.loads()).isEqualTo(loads);
        assertThat(nodes.evictions).hasSize(2);
    }

    @Test
    void aLoadThatIsGivenAnEntityWithNoSqlHasItsTags() {
        nodes.reader.manager().evictTags("sql:owner");
        inView(nodes.reader, () -> {
            reads.uncached(Read.NAME, 1);
            reads.cached(Read.NAME, 1);
        });
        int loads = reads.loads();
        reads.cached(Read.NAME, 1);
        assertThat(reads.loads()).as("it was cached").isEqualTo(loads);

        writes.write(Write.RENAME, 1, "new");

        assertThat(reads.cached(Read.NAME, 1)).isEqualTo("new");
    }

    @Test
    void aLoadThatIsGivenAnEntityThatItsRequestInsertedIsEvictedByItsUpdate() {
        inView(nodes.writer, () -> {
            nodes.transactions.executeWithoutResult(transaction -> writes.insert(200, "inserted"));
            assertThat(writes.cached(Read.NAME, 200)).isEqualTo("inserted");
        });

        writes.write(Write.RENAME, 200, "new");

        assertThat(writes.cached(Read.NAME, 200)).isEqualTo("new");
    }

    @Test
    void aLoadThatIsGivenAnOutdatedEntityIsNotCached() {
        inView(nodes.reader, () -> {
            reads.uncached(Read.NAME, 1);
            CompletableFuture.runAsync(() -> writes.write(Write.RENAME, 1, "new"))
                    .join();
            assertThat(reads.cached(Read.NAME, 1)).isEqualTo("old");
        });

        assertThat(reads.cached(Read.NAME, 1)).isEqualTo("new");
    }

    @Test
    void aTransactionSeesChangesThatItHasNotFlushedAndSharesNoneThatItTakesBack() {
        writes.cached(Read.NAME, 1);
        nodes.writer.cache("names").evict(1);
        nodes.transactions.executeWithoutResult(transaction -> {
            writes.write(Write.RENAME, 1, "new");
            assertThat(writes.cached(Read.NAME, 1)).isEqualTo("new");
            nodes.writer.cache("names").get(1, () -> writes.uncached(Read.NAME, 1));
            writes.write(Write.RENAME, 1, "old");
        });

        assertThat(nodes.writer.cache("names").get(1)).isNull();
    }

    private record Call(Read read, long id) {}
}
