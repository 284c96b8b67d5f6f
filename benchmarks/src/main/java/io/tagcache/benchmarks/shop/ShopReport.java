package io.tagcache.benchmarks.shop;

import static io.tagcache.benchmarks.Figures.number;
import static io.tagcache.benchmarks.Figures.time;

import io.tagcache.benchmarks.shop.contenders.ShopContender;
import io.tagcache.benchmarks.shop.contenders.ShopContender.Role;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;

/** The shop's figures as Markdown: a table for each share of writes. */
final class ShopReport {

    private static final String HEADER = """
            ### The shop, %d%% writes

            | Contender | Calls per second | Times no cache | Times the fastest peer | Target | p99 | Queries per 1,000 calls \
            | Stale reads | Of products, lists, front pages | JIT compiler | Stolen |
            |---|---|---|---|---|---|---|---|---|---|---|
            """;

    /** How many times as fast as the fastest peer a contender is to be, with no stale read. */
    private static final Map<ShopContender, Integer> TARGETS = Map.of(ShopContender.NAMED, 2, ShopContender.DERIVED, 1);

    private ShopReport() {}

    static String table(int writePercent, Map<ShopContender, Measurement> results) {
        StringBuilder text = new StringBuilder(HEADER.formatted(writePercent));
        OptionalDouble baseline = fastest(results, Role.BASELINE);
        OptionalDouble peer = fastest(results, Role.PEER);
        results.forEach((contender, result) -> {
            Tally total = result.total;
            String cells = String.join(
                    " | ",
                    contender.title(),
                    "%s (%s to %s)"
                            .formatted(
                                    number(result.rate()),
                                    number(result.rates.getMin()),
                                    number(result.rates.getMax())),
                    ratio(result, baseline),
                    ratio(result, peer),
                    target(contender, result, peer),
                    time(total.latencies.getValueAtPercentile(99) / 1e9),
                    number(1000.0 * total.queries / total.calls()),
                    String.format(Locale.ROOT, "%,d of %,d", total.stale(), total.reads()),
                    String.format(
                            Locale.ROOT, "%,d / %,d / %,d", total.staleProducts, total.staleLists, total.staleFronts),
                    percent(total.compilerMillis / 1e3 / ShopBench.NODES / result.seconds),
                    percent(result.stolenSeconds / result.seconds));
            text.append("| ").append(cells).append(" |\n");
        });
        return text.append('\n').toString();
    }

    private static OptionalDouble fastest(Map<ShopContender, Measurement> results, Role role) {
        return results.entrySet().stream()
                .filter(result -> result.getKey().role() == role)
                .mapToDouble(result -> result.getValue().rate())
                .max();
    }

    private static String ratio(Measurement result, OptionalDouble other) {
        return other.isPresent() ? number(result.rate() / other.getAsDouble()) + "x" : "";
    }

    private static String target(ShopContender contender, Measurement result, OptionalDouble peer) {
        Integer target = TARGETS.get(contender);
        if (target == null || peer.isEmpty()) {
            return "";
        }
        boolean met = result.rate() >= target * peer.getAsDouble() && result.total.stale() == 0;
        return target + (met ? "x, met" : "x, **not met**");
    }

    private static String percent(double share) {
        return Math.round(100 * share) + "%";
    }
}
