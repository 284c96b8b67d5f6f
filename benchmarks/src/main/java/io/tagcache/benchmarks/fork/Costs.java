package io.tagcache.benchmarks.fork;

import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.List;
import org.HdrHistogram.Recorder;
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

    /** The share of the fills that {@link #FILLS} leaves out, because their promotion was still to come. */
    public static final String UNPAID = "unpaid";

    static final Recorder LATENCIES = new Recorder(2);

    /** The last iteration's {@link #FILLS}. It is timed by {@link Calls}, since a profiler also sees the final checks. */
    static volatile double fillsPerSecond;

    static volatile double unpaidShare;

    private double redisSeconds;
    private long compilerMillis;

    @Override
    public String getDescription() {
        return "Latency, Redis CPU time and JIT activity";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        redisSeconds = redisSeconds(benchmark);
        compilerMillis = compilerMillis();
        LATENCIES.reset();
    }

    @Override
    public Collection<? extends Result<?>> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        long calls = result.getMetadata().getAllOps();
        return List.of(
                result(FILLS, fillsPerSecond, "ops/s"),
                result(UNPAID, unpaidShare, "share"),
                result(P99, LATENCIES.getIntervalHistogram().getValueAtPercentile(99) / 1e9, "s"),
                result(REDIS_CPU, (redisSeconds(benchmark) - redisSeconds) / calls, "s/op"),
                result(COMPILING, (compilerMillis() - compilerMillis) / 1e3, "s"));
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
