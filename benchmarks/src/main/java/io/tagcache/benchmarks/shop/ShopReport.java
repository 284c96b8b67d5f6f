package io.tagcache.benchmarks.shop;

import static io.tagcache.benchmarks.Figures.number;
import static io.tagcache.benchmarks.Figures.time;
import static io.tagcache.benchmarks.shop.contenders.ShopContender.DERIVED;
import static io.tagcache.benchmarks.shop.contenders.ShopContender.JETCACHE;
import static io.tagcache.benchmarks.shop.contenders.ShopContender.JOURNAL;
import static io.tagcache.benchmarks.shop.contenders.ShopContender.LIMIT;
import static io.tagcache.benchmarks.shop.contenders.ShopContender.NAMED;

import io.tagcache.benchmarks.shop.contenders.ShopContender;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** The figures of one mix of calls, as a Markdown table. */
record ShopReport(Mix mix, Map<ShopContender, Measurement> results) {

    private static final String HEADER = """
            ### The shop, %s

            | Contender | Calls per second | Times JetCache | Share of the limit | p99 | Times JetCache's p99 \
            | Queries per 1,000 calls | Stale reads | %s | JIT compiler | Stolen |
            |---|---|---|---|---|---|---|---|---|---|---|
            """;

    private static final List<Target> TARGETS = List.of(
            new Target(NAMED, JETCACHE, "speed", Measurement::rate, 1.1),
            new Target(NAMED, JETCACHE, "speed at p99", result -> 1 / result.p99(), 1),
            new Target(DERIVED, JETCACHE, "speed", Measurement::rate, 0.9),
            new Target(DERIVED, NAMED, "speed", Measurement::rate, 0.8),
            new Target(JOURNAL, DERIVED, "speed", Measurement::rate, 1));

    String markdown() {
        StringBuilder text = new StringBuilder(
                HEADER.formatted(mix, mix.outside() ? "Stale by over a second" : "Of products, lists, front pages"));
        results.forEach((contender, result) -> text.append(row(contender, result)));
        List<String> targets = new ArrayList<>();
        for (Target target : TARGETS) {
            Measurement own = results.get(target.contender());
            Measurement other = results.get(target.other());
            if (!mix.outside() && own != null && other != null) {
                targets.add(target.outcome(own, other));
            }
        }
        return text + (targets.isEmpty() ? "" : "\n" + String.join("", targets)) + "\n";
    }

    private String row(ShopContender contender, Measurement result) {
        Tally total = result.total;
        String cells = String.join(
                " | ",
                contender.title(),
                "%s (%s to %s)"
                        .formatted(number(result.rate()), number(result.rates.getMin()), number(result.rates.getMax())),
                beside(JETCACHE, result, Measurement::rate, ShopReport::times),
                beside(LIMIT, result, Measurement::rate, ShopReport::percent),
                time(result.p99()),
                beside(JETCACHE, result, Measurement::p99, ShopReport::times),
                number(1000.0 * total.queries / total.calls()),
                count(total.stale()) + " of " + count(total.reads()),
                mix.outside()
                        ? count(total.staleByASecond)
                        : count(total.staleProducts) + " / " + count(total.staleLists) + " / "
                                + count(total.staleFronts),
                percent(total.compilerShare(result.seconds)),
                percent(result.stolenSeconds / result.seconds));
        return "| " + cells + " |\n";
    }

    private String beside(
            ShopContender other,
            Measurement result,
            ToDoubleFunction<Measurement> figure,
            DoubleFunction<String> format) {
        Measurement theirs = results.get(other);
        return theirs == null ? "" : format.apply(figure.applyAsDouble(result) / figure.applyAsDouble(theirs));
    }

    private static String times(double ratio) {
        return number(ratio) + "x";
    }

    private static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    static String percent(double share) {
        return Math.round(100 * share) + "%";
    }

    /** How many times another's figure a contender is to reach, with no stale read. */
    private record Target(
            ShopContender contender,
            ShopContender other,
            String what,
            ToDoubleFunction<Measurement> figure,
            double least) {

        String outcome(Measurement own, Measurement theirs) {
            double ratio = figure.applyAsDouble(own) / figure.applyAsDouble(theirs);
            boolean met = ratio >= least && own.total.stale() == 0;
            return "- %s: %s the %s of %s. The target of %s is %s.\n"
                    .formatted(
                            contender.title(),
                            times(ratio),
                            what,
                            other.title(),
                            times(least),
                            met ? "met" : "**not met**");
        }
    }
}
