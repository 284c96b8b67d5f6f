package io.tagcache.benchmarks;

import io.tagcache.benchmarks.app.Scenario.Work;
import io.tagcache.benchmarks.fork.Costs;
import io.tagcache.benchmarks.fork.Memory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.util.ListStatistics;
import org.openjdk.jmh.util.Statistics;

/** The measured iterations of one cell, from all its forks. */
public final class Figures {

    private final List<IterationResult> iterations = new ArrayList<>();
    private final Work work;

    Figures(Work work) {
        this.work = work;
    }

    static boolean isRate(Work work) {
        return work == Work.HIT || work == Work.FILL || work == Work.MIXED;
    }

    /** Writes three significant digits. */
    public static String number(double value) {
        return new DecimalFormat("#,##0.###", DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(new BigDecimal(value, new MathContext(3)));
    }

    public static String time(double seconds) {
        double size = Math.abs(seconds);
        if (size >= 1) {
            return number(seconds) + " s";
        }
        return size >= 1e-3 ? number(seconds * 1e3) + " ms" : number(seconds * 1e6) + " µs";
    }

    void add(RunResult fork) {
        fork.getBenchmarkResults().forEach(result -> iterations.addAll(result.getIterationResults()));
    }

    Statistics scores() {
        return statistics(iteration -> switch (work) {
            case MEMORY -> iteration.getSecondaryResults().get(Memory.BYTES);
            case FILL -> iteration.getSecondaryResults().get(Costs.FILLS);
            default -> iteration.getPrimaryResult();
        });
    }

    double median() {
        return scores().getPercentile(50);
    }

    /** Returns the median of a profiler's figure. */
    double median(String name) {
        return statistics(iteration -> iteration.getSecondaryResults().get(name))
                .getPercentile(50);
    }

    /** Returns how many times faster, or smaller, this is than another. */
    double timesBetterThan(Figures other) {
        return isRate(work) ? median() / other.median() : other.median() / median();
    }

    /** Returns the median, and the range that holds the middle 80% of the iterations. */
    @Override
    public String toString() {
        Statistics scores = scores();
        if (work == Work.MEMORY) {
            return number(median()) + " B";
        }
        Function<Double, String> format = isRate(work) ? Figures::number : Figures::time;
        String median = format.apply(median()) + (isRate(work) ? "/s" : "");
        if (scores.getN() == 1) {
            return median;
        }
        return "%s (%s to %s)"
                .formatted(median, format.apply(scores.getPercentile(10)), format.apply(scores.getPercentile(90)));
    }

    private Statistics statistics(Function<IterationResult, @Nullable Result<?>> figure) {
        ListStatistics statistics = new ListStatistics();
        for (IterationResult iteration : iterations) {
            Result<?> result = figure.apply(iteration);
            statistics.addValue(result == null ? 0 : result.getScore());
        }
        return statistics;
    }
}
