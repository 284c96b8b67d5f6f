package io.tagcache.jdbc.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.Stack;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Background;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** What holds behind every pool, wrapper and transaction manager. */
@ParameterizedClass
@MethodSource("stacks")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StacksTest {

    private static final String NAME = "select name from owner where id = 1";
    private static final String RENAME = "update owner set name = 'new' where id = 1";

    @Parameter(0)
    Stack stack;

    @Parameter(1)
    Database database;

    private TwoNodes nodes;
    private JdbcTemplate direct;
    private Queries own;

    static Stream<Arguments> stacks() {
        return Stack.withDatabases(Stack.values());
    }

    @BeforeParameterizedClassInvocation
    void start(Stack chosenStack, Database chosen) {
        String url = Shop.create(chosen);
        direct = Database.direct(url);
        direct.update("insert into owner (id, name) values (1, 'old'), (2, 'old')");
        nodes = new TwoNodes(chosenStack.on(url));
        own = nodes.writer.bean(Queries.class);
    }

    @AfterParameterizedClassInvocation
    void stop() {
        nodes.close();
    }

    @BeforeEach
    void nameTheOwnersOld() {
        direct.update("update owner set name = 'old'");
        nodes.reader.manager().evictTags("sql:owner");
    }

    private void commit(Runnable work) {
        stack.inTransaction(nodes.writer, () -> {
            work.run();
            return true;
        });
    }

    @Test
    @Order(1)
    void theFirstTransactionOfANodeCommits() {
        commit(() -> assertThat(nodes.jdbc.update(RENAME)).isOne());

        assertThat(direct.queryForObject(NAME, String.class)).isEqualTo("new");
    }

    @Test
    void aWriteEvictsItsRowAndWhereTheCatalogueIsVisibleNoOther() {
        stack.settle(nodes);

        if (stack.isPrecise()) {
            nodes.assertKeeps(NAME, () -> nodes.jdbc.update("update owner set name = ? where id = ?", "new", 2));
            nodes.assertKeeps(NAME, () -> commit(() -> nodes.jdbc.update("update owner set name = 'x' where id = 2")));
        }
        nodes.assertEvicts(NAME, () -> nodes.jdbc.update(RENAME));
    }

    @Test
    void whatAnotherNodeLoadsBeforeTheCommitIsEvictedAfterIt() {
        stack.settle(nodes);

        commit(() -> {
            nodes.jdbc.update(RENAME);
            assertThat(Background.call(() -> nodes.cache(NAME)).join()).containsExactly("old");
        });

        assertThat(nodes.queries.cached(NAME)).containsExactly("new");
    }

    @Test
    void aTransactionSeesItsOwnWrite() {
        stack.settle(nodes).cache(NAME);

        commit(() -> {
            nodes.jdbc.update(RENAME);
            assertThat(own.cached(NAME)).containsExactly("new");
        });
    }

    @Test
    void whatATransactionReadsAndRollsBackIsNotShared() {
        stack.settle(nodes).cache("select name from owner where id = 2");

        stack.inTransaction(nodes.writer, () -> {
            nodes.jdbc.update(RENAME);
            assertThat(own.cached(NAME)).containsExactly("new");
            assertThat(Background.call(() -> own.cached(NAME)).join()).containsExactly("old");
            return false;
        });

        assertThat(own.cached(NAME)).containsExactly("old");
        assertThat(nodes.queries.cached(NAME)).containsExactly("old");
    }

    @Test
    void aFunctionThatWritesEvicts() {
        stack.settle(nodes)
                .assertEvicts(
                        "select n from tally where id = 2",
                        () -> commit(() -> nodes.jdbc.queryForList("select bump() from owner where id = 1")));
    }

    @Test
    void aTriggerAndACascadeEvictWhatTheyReach() {
        nodes.jdbc.update("insert into audited (id, name) values (1, 'a')");
        nodes.jdbc.update("insert into owner (id) values (3)");
        nodes.jdbc.update("insert into pet (id, name, owner_id) values (3, 'Rex', 3)");
        stack.settle(nodes);

        nodes.assertEvicts(
                "select n from tally where id = 1",
                () -> commit(() -> nodes.jdbc.update("update audited set name = 'b' where id = 1")));
        stack.settle(nodes)
                .assertEvicts(
                        "select name from pet where id = 3",
                        () -> commit(() -> nodes.jdbc.update("delete from owner where id = 3")));
    }
}
