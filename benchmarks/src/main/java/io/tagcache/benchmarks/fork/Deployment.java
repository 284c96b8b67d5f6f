package io.tagcache.benchmarks.fork;

import com.google.errorprone.annotations.FormatMethod;
import io.tagcache.benchmarks.app.Contender;
import io.tagcache.benchmarks.app.Node;
import io.tagcache.benchmarks.app.Scenario;
import io.tagcache.benchmarks.app.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The nodes of one contender on emptied servers, and the checks that they do the work that the row names. */
final class Deployment {

    private static final int MANY_KEYS = 500;

    final Scenario scenario;
    final Source source;
    final RedisCli redis;
    final List<Node> nodes = new ArrayList<>();

    private final Contender contender;

    Deployment(BenchmarkParams params) {
        this.contender = Contender.named(params.getParam("contender"));
        this.scenario = Scenario.parse(params.getParam("scenario"));
        this.source = new Source(scenario);
        this.redis = RedisCli.of(params.getParam("ports"));
        redis.run("FLUSHALL");
    }

    @FormatMethod
    static void check(boolean condition, String fault, Object... arguments) {
        if (!condition) {
            throw new IllegalStateException("The row does not measure what it says: " + fault.formatted(arguments));
        }
    }

    void start() {
        while (nodes.size() < scenario.nodes()) {
            addNode();
        }
    }

    Node addNode() {
        Node node = Node.start(contender, scenario, source, redis.ports());
        nodes.add(node);
        return node;
    }

    void stop() {
        nodes.forEach(node -> node.context().close());
    }

    /** Reads a key, and checks the value. */
    void read(Node node, long id) {
        Object value = scenario.call().read(node, id);
        check(scenario.call().expected(source, id).equals(value), "key %d gave a wrong value", id);
    }

    /** Loads the keys below {@code count}, none of which may be cached yet, and has the other nodes read them. */
    void fill(int count) {
        expectLoads(count, () -> readAll(nodes.get(0), count));
        if (count >= MANY_KEYS) {
            awaitQueuedFills();
        }
        nodes.stream().skip(1).forEach(node -> expectLoads(0, () -> readAll(node, count)));
    }

    /** Checks that every key is a hit, and that it comes from the tier that the scenario names. */
    void checkHits() {
        int keys = scenario.keys();
        // Queued fills and the listing of busy tags look keys up too, and are over within a second.
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        double before = redis.sum("keyspace_hits");
        expectLoads(0, () -> readAll(nodes.get(0), keys));
        double lookups = redis.sum("keyspace_hits") - before;
        check(
                scenario.hitsInProcess() == (lookups < keys / 2.0),
                "reading %d keys made %.0f look-ups in Redis",
                keys,
                lookups);
    }

    void expectLoads(long expected, Runnable work) {
        long before = source.loads();
        work.run();
        long loads = source.loads() - before;
        check(loads == expected, "expected %d loads, but there were %d", expected, loads);
    }

    /** Waits until the number of keys in Redis stays the same for longer than a quiet node takes to promote its entries. */
    private void awaitQueuedFills() {
        for (List<String> before = List.of(), now = redis.run("DBSIZE");
                !now.equals(before);
                now = redis.run("DBSIZE")) {
            before = now;
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1200));
        }
    }

    private void readAll(Node node, int count) {
        int step = scenario.call().keys();
        // The first call may have to connect or to compile an expression, so it goes alone.
        read(node, 0);
        LongStream rest = LongStream.range(1, count / step);
        if (count < MANY_KEYS) {
            rest.forEach(i -> read(node, i * step));
            return;
        }
        ForkJoinPool pool = new ForkJoinPool(Math.min(count / 250, 32));
        try {
            pool.submit(() -> rest.parallel().forEach(i -> read(node, i * step)))
                    .join();
        } finally {
            pool.shutdown();
        }
    }
}
