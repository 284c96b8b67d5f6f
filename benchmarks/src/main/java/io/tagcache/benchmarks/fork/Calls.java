package io.tagcache.benchmarks.fork;

import static io.tagcache.benchmarks.fork.Deployment.check;

import io.tagcache.benchmarks.app.Call;
import io.tagcache.benchmarks.app.Node;
import io.tagcache.benchmarks.app.Scenario;
import io.tagcache.benchmarks.app.Scenario.Work;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.math3.distribution.IntegerDistribution;
import org.apache.commons.math3.distribution.UniformIntegerDistribution;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.RandomGenerator;
import org.apache.commons.math3.random.Well512a;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.ThreadParams;

/** Measures calls per second: hits, fills, and reads mixed with evictions. */
public class Calls extends Trial {

    @Param("0")
    public long headStartMillis;

    private final LongAdder evictions = new LongAdder();
    private @Nullable Fills fills;
    private long loadsBefore;

    @Benchmark
    public @Nullable Object call(Caller caller) {
        // Reading the clock takes a good part of the time of a near hit, so few of those are timed.
        if (--caller.untilTimed > 0) {
            return work(caller);
        }
        caller.untilTimed = caller.timedEvery;
        long start = System.nanoTime();
        Object result = work(caller);
        Costs.LATENCIES.recordValue(System.nanoTime() - start);
        return result;
    }

    private @Nullable Object work(Caller caller) {
        if (fills != null) {
            return caller.call.read(caller.node, fills.newKey());
        }
        int id = caller.keys[caller.calls++ & (caller.keys.length - 1)];
        if (caller.work == Work.MIXED && caller.calls % caller.evictEvery == 0) {
            caller.node.articles().edit(id);
            evictions.increment();
            return null;
        }
        return caller.call.read(caller.node, id);
    }

    @Setup(Level.Iteration)
    public void beginIteration() {
        if (fills != null) {
            fills.startTiming();
        }
    }

    @Override
    void prepare() {
        deployment.start();
        if (deployment.scenario.work() == Work.FILL) {
            // The entry that a nested call reads.
            deployment.nodes.get(0).articles().article(0);
            loadsBefore = deployment.source.loads();
            fills = new Fills(deployment);
        } else {
            deployment.fill(deployment.scenario.keys());
            deployment.checkHits();
            loadsBefore = deployment.source.loads();
        }
        warmUp();
    }

    /** Starts with few callers, since many would leave the JIT compiler a small share of a small machine. */
    private void warmUp() {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(headStartMillis);
        IntStream.range(0, Math.min(deployment.scenario.threads(), 3))
                .mapToObj(index -> CompletableFuture.runAsync(
                        () -> {
                            Caller caller = new Caller();
                            caller.join(deployment, index);
                            while (System.nanoTime() < end) {
                                call(caller);
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Override
    void verify() {
        long loads = deployment.source.loads() - loadsBefore;
        long evicted = evictions.sum();
        long filled = fills == null ? 0 : fills.count();
        if (deployment.scenario.work() == Work.MIXED) {
            check(loads > evicted / 4 && loads < evicted * 10, "%d evictions led to %d loads", evicted, loads);
        } else {
            check(loads == filled, "%d new keys led to %d loads", filled, loads);
        }
        if (fills != null) {
            fills.awaitAll();
            // A new node has nothing in process, so its hits show that the entries in Redis are valid.
            Node reader = deployment.addNode();
            deployment.expectLoads(
                    0,
                    () -> LongStream.iterate(0, i -> i < filled, i -> i + 1 + filled / 200)
                            .forEach(i -> deployment.read(reader, Fills.FIRST_KEY + i)));
        }
    }

    /** One thread's node, and its keys, which are drawn beforehand and are the same for every contender. */
    @State(Scope.Thread)
    @SuppressWarnings("NullAway.Init")
    public static class Caller {

        Work work;
        Call call;
        Node node;
        int[] keys;
        int calls;
        int evictEvery;
        int timedEvery;
        int untilTimed;

        @Setup
        public void setUp(Calls trial, ThreadParams thread) {
            // Thread.isVirtual is newer than the Java that this is compiled for.
            boolean virtual = Thread.currentThread().toString().startsWith("VirtualThread");
            check(virtual == trial.deployment.scenario.virtual(), "a caller is %s", Thread.currentThread());
            join(trial.deployment, thread.getThreadIndex());
        }

        /** JMH calls this once all callers have stopped. In the shared state, it would have the others spin meanwhile. */
        @TearDown(Level.Iteration)
        public void endIteration(Calls trial) {
            if (trial.fills != null) {
                Costs.fillsPerSecond = trial.fills.stopTiming();
            }
        }

        void join(Deployment deployment, int index) {
            Scenario scenario = deployment.scenario;
            work = scenario.work();
            call = scenario.call();
            evictEvery = scenario.evictEvery();
            node = deployment.nodes.get(index % scenario.nodes());
            timedEvery = work != Work.FILL && scenario.hitsInProcess() ? 101 : 1;
            RandomGenerator random = new Well512a(index);
            int read = scenario.keys() / scenario.readEvery();
            IntegerDistribution ranks = work == Work.MIXED
                    ? new ZipfDistribution(random, read, 0.99)
                    : new UniformIntegerDistribution(random, 1, read);
            keys = new int[Integer.highestOneBit(read) * 8];
            Arrays.setAll(keys, i -> (ranks.sample() - 1) * scenario.readEvery());
        }
    }
}
