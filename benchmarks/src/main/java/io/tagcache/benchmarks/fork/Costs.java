package io.tagcache.benchmarks.fork;

import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.List;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ScalarResult;

/** A JMH profiler for what an iteration of {@link Calls} cost, beside its time. */
public class Costs implements InternalProfiler {

    public static final String P99 = "p99";
    public static final String REDIS_CPU = "redis.cpu";
    public static final String COMPILING = "compiling";

    /** New keys per second, where the time runs until Redis has the last of their entries. */
    public static final String FILLS = "fills";

    static final Recorder LATENCIES = new Recorder(2);

    /** Set if the calls fill. */
    static volatile @Nullable Fills fills;

    private long start;
    private long filled;
    private double redisSeconds;
    private long compilerMillis;

    @Override
    public String getDescription() {
        return "Latency, Redis CPU time and JIT activity";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        filled = awaitFills();
        redisSeconds = redisSeconds(benchmark);
        compilerMillis = compilerMillis();
        LATENCIES.reset();
        start = System.nanoTime();
    }

    @Override
    public Collection<? extends Result<?>> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        long calls = result.getMetadata().getAllOps();
        long newFills = awaitFills() - filled;
        double seconds = (System.nanoTime() - start) / 1e9;
        return List.of(
                result(FILLS, newFills / seconds, "ops/s"),
                result(P99, LATENCIES.getIntervalHistogram().getValueAtPercentile(99) / 1e9, "s"),
                result(REDIS_CPU, (redisSeconds(benchmark) - redisSeconds) / calls, "s/op"),
                result(COMPILING, (compilerMillis() - compilerMillis) / 1e3, "s"));
    }

    /** Waits until Redis has the fills so far, and returns their number. */
    private static long awaitFills() {
        Fills current = fills;
        if (current == null) {
            return 0;
        }
        current.awaitLatest();
        return current.count();
    }

    private static ScalarResult result(String name, double value, String unit) {
        return new ScalarResult(name, value, unit, AggregationPolicy.AVG);
    }

    private static double redisSeconds(BenchmarkParams benchmark) {
        return RedisCli.of(benchmark.getParam("ports")).sum("used_cpu_(sys|user)");
    }

    public static long compilerMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }
}
