package io.tagcache.benchmarks;

import static io.tagcache.benchmarks.Figures.number;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.benchmarks.app.Contender;
import io.tagcache.benchmarks.app.Node;
import io.tagcache.benchmarks.app.Scenario;
import io.tagcache.benchmarks.app.Scenario.Store;
import io.tagcache.benchmarks.app.Source;
import io.tagcache.internal.core.DefaultTagCacheManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.Well512a;

/**
 * What {@code scripts/bench hit-ratio} runs: the same skewed reads on the near cache and on plain Caffeine with as many
 * entries. The near cache serves as the local store, so each of its misses is a load.
 */
public final class HitRatio {

    private static final int KEYS = 100_000;
    private static final int READS = 600_000;

    /** The reads before this one warm the cache up. */
    private static final int FIRST_COUNTED = READS / 3;

    private static final List<Case> CASES = List.of(
            new Case(0.99, 4, 0),
            new Case(0.99, 32, 0),
            new Case(0.7, 4, 0),
            new Case(0.7, 32, 0),
            new Case(0.99, 4, 5));

    private static final String HEADER = """
            ### Hit ratio under skew

            | Zipf exponent | Changes of the popular keys | Entries held | Near cache | Caffeine | Near cache's reads per second |
            |---|---|---|---|---|---|
            """;

    private HitRatio() {}

    public static void main(String[] commandLine) throws Exception {
        Bench.exitAfter(commandLine, arguments -> {
            List<Integer> ports = new Servers().ports(Store.LOCAL);
            StringBuilder table = new StringBuilder(HEADER);
            CASES.forEach(each -> table.append(compare(each, ports)));
            Path report =
                    Files.writeString(Files.createDirectories(Bench.OUTPUT).resolve("hit-ratio.md"), table);
            System.out.printf("%s%nWrote %s%n", table, report);
            return true;
        });
    }

    private static String compare(Case each, List<Integer> ports) {
        int[] reads = each.reads();
        Scenario scenario = Scenario.parse("store=local nearMegabytes=" + each.megabytes());
        Source source = new Source(scenario);
        Node node = Node.start(Contender.TAGCACHE, scenario, source, ports);
        long start = System.nanoTime();
        double near = hitRatio(reads, node.articles()::article, source::loads);
        double seconds = (System.nanoTime() - start) / 1e9;
        long held = node.context()
                .getBean(DefaultTagCacheManager.class)
                .near()
                .headers()
                .count();
        node.context().close();

        Cache<Integer, Integer> caffeine =
                Caffeine.newBuilder().maximumSize(held).executor(Runnable::run).build();
        LongAdder loads = new LongAdder();
        double plain = hitRatio(
                reads,
                key -> caffeine.get(key, missing -> {
                    loads.increment();
                    return missing;
                }),
                loads::sum);
        return String.format(
                Locale.ROOT,
                "| %s | %d | %,d | %.1f%% | %.1f%% | %s |\n",
                each.exponent(),
                each.changes(),
                held,
                100 * near,
                100 * plain,
                number(READS / seconds));
    }

    private static double hitRatio(int[] reads, IntFunction<?> read, LongSupplier loads) {
        long before = 0;
        for (int i = 0; i < READS; i++) {
            if (i == FIRST_COUNTED) {
                before = loads.getAsLong();
            }
            var unused = read.apply(reads[i]);
        }
        return 1 - (loads.getAsLong() - before) / (double) (READS - FIRST_COUNTED);
    }

    /** A skew, a size of the near cache, and how many times other keys become the popular ones. */
    private record Case(double exponent, int megabytes, int changes) {

        int[] reads() {
            ZipfDistribution ranks = new ZipfDistribution(new Well512a(1), KEYS, exponent);
            int periods = changes + 1;
            return IntStream.range(0, READS)
                    .map(i -> (ranks.sample() + i / (READS / periods) * (KEYS / periods)) % KEYS)
                    .toArray();
        }
    }
}
