package io.tagcache.jdbc.testing;

import io.tagcache.testing.Node;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.springframework.jdbc.core.JdbcTemplate;

/** Two nodes on a {@link Shop}, for all the tests of a class whose parameter is a database. Each begins with no entry. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class SharedShop {

    protected static final String NAME = "select name from owner where id = 1";
    protected static final String RENAME = "update owner set name = 'new' where id = 1";

    @Parameter
    protected Database database;

    protected String url;
    protected TwoNodes nodes;

    /** A way to the database that no node sees. */
    protected JdbcTemplate direct;

    /** Adds to the schema and to the nodes, before they start. */
    protected void prepare(Node.Builder builder) {}

    /** Ends what {@link #prepare} started, after the nodes. */
    protected void cleanUp() {}

    /** Describes one more node of the same cache. */
    protected final Node.Builder another(String... properties) {
        return TwoNodes.on(url)
                .properties("tagcache.key-prefix=" + nodes.reader.prefix())
                .properties(properties);
    }

    @BeforeParameterizedClassInvocation
    protected final void startNodes(Database chosen) {
        database = chosen;
        url = Shop.create(chosen);
        direct = Database.direct(url);
        direct.update("insert into owner (id, name) values (1, 'old'), (2, 'old')");
        Node.Builder builder = TwoNodes.on(url);
        prepare(builder);
        nodes = new TwoNodes(builder);
    }

    @AfterParameterizedClassInvocation
    protected final void stopNodes() {
        nodes.close();
        cleanUp();
    }

    @BeforeEach
    protected final void nameTheOwnersOld() {
        nodes.jdbc.update("update owner set name = 'old'");
        nodes.settle();
        for (Node node : new Node[] {nodes.reader, nodes.writer}) {
            node.manager().getCacheNames().forEach(name -> node.cache(name).clear());
        }
        nodes.evictions.clear();
    }
}
