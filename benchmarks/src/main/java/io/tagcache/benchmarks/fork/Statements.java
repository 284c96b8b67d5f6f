package io.tagcache.benchmarks.fork;

import static io.tagcache.benchmarks.fork.Deployment.check;

import io.tagcache.TagsEvictedEvent;
import io.tagcache.benchmarks.app.ArticleTable;
import io.tagcache.benchmarks.app.Call;
import io.tagcache.benchmarks.app.Contender;
import io.tagcache.benchmarks.app.Node;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.springframework.context.ApplicationListener;

/** Times SQL statements. What they take beyond their time without tagcache is the cost of following them. */
@SuppressWarnings("NullAway.Init")
public class Statements extends Trial {

    private static final int STATEMENTS = 1000;
    private static final int QUERIES_PER_TRANSACTION = 10;

    private Node node;
    private ArticleTable table;
    private long statements;
    private long writingTransactions;
    private long evictions;

    @Benchmark
    @OperationsPerInvocation(STATEMENTS)
    public void run() {
        switch (deployment.scenario.work()) {
            case UPDATE -> update(STATEMENTS);
            case QUERY -> query(STATEMENTS);
            default -> {
                for (int i = 0; i < STATEMENTS; i += QUERIES_PER_TRANSACTION) {
                    node.transactions().executeWithoutResult(status -> query(QUERIES_PER_TRANSACTION));
                }
            }
        }
    }

    private void query(int count) {
        for (int i = 0; i < count; i++) {
            table.title(statements++ % deployment.scenario.keys());
        }
    }

    /** It writes a hundred rows, so that the time is that of the statements and not that of a large eviction. */
    private void update(int count) {
        writingTransactions++;
        node.transactions().executeWithoutResult(status -> {
            for (int i = 0; i < count; i++) {
                check(table.retitle(i % 100, "Changed") == 1, "an update found no row");
            }
        });
    }

    @Override
    void prepare() {
        node = deployment.addNode();
        table = node.context().getBean(ArticleTable.class);
        if (Contender.named(contender) == Contender.TAGCACHE) {
            // Writes evict only what some cached query depends on.
            Call.DERIVED.read(node, 0);
        }
        node.context().addApplicationListener(ApplicationListener.forPayload((Object event) -> {
            if (event instanceof TagsEvictedEvent) {
                evictions++;
            }
        }));
    }

    @Override
    void verify() {
        // This shows that the rows of queries, too, ran on a followed data source.
        update(1);
        long expected = Contender.named(contender) == Contender.TAGCACHE ? writingTransactions : 0;
        check(evictions == expected, "%d writing transactions made %d evictions", writingTransactions, evictions);
    }
}
