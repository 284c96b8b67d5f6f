package io.tagcache.benchmarks.fork;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.results.ScalarResult;

/** A JMH profiler for the processor time that a virtual machine's host gave to others. Only Linux reports it. */
public class Steal implements InternalProfiler {

    private static final Path STAT = Path.of("/proc/stat");
    private static final String STOLEN = "ticks.stolen";
    private static final String ALL = "ticks.all";

    /** The place of stolen time among the kinds that Linux counts. Those after it are counted twice. */
    private static final int STEAL = 7;

    private long[] before = {};

    /** Returns the share of the measured iterations' time that was stolen. */
    public static double shareOf(RunResult fork) {
        return total(fork, STOLEN) / Math.max(1, total(fork, ALL));
    }

    private static double total(RunResult fork, String name) {
        return Objects.requireNonNull(fork.getSecondaryResults().get(name)).getScore();
    }

    @Override
    public String getDescription() {
        return "Stolen processor time";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        before = ticks();
    }

    @Override
    public Collection<? extends Result<?>> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        long[] after = ticks();
        return List.of(
                new ScalarResult(STOLEN, after[STEAL] - before[STEAL], "ticks", AggregationPolicy.SUM),
                new ScalarResult(ALL, between(before, after), "ticks", AggregationPolicy.SUM));
    }

    /** Returns the share of the time since {@link #ticks} gave {@code before} that was stolen. */
    public static double shareSince(long[] before) {
        long[] after = ticks();
        return (after[STEAL] - before[STEAL]) / (double) Math.max(1, between(before, after));
    }

    private static long between(long[] before, long[] after) {
        return Arrays.stream(after).sum() - Arrays.stream(before).sum();
    }

    /** Returns the processors' time so far, by kind. */
    public static long[] ticks() {
        if (!Files.exists(STAT)) {
            return new long[STEAL + 1];
        }
        try {
            return Arrays.stream(Files.readAllLines(STAT).get(0).split(" +"), 1, STEAL + 2)
                    .mapToLong(Long::parseLong)
                    .toArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
