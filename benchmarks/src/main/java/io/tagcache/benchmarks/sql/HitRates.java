package io.tagcache.benchmarks.sql;

import io.tagcache.benchmarks.Bench;
import io.tagcache.benchmarks.app.Settings;
import io.tagcache.benchmarks.sql.Traffic.Read;
import io.tagcache.benchmarks.sql.blog.Blog;
import io.tagcache.benchmarks.sql.blog.BlogApplication;
import io.tagcache.benchmarks.sql.blog.BlogTraffic;
import io.tagcache.benchmarks.sql.orders.OrderApplication;
import io.tagcache.benchmarks.sql.orders.OrderService;
import io.tagcache.benchmarks.sql.orders.OrderTraffic;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * What {@code scripts/bench applications} runs. One caller uses an application whose tags are all derived, and each answer
 * is compared with that of the same application without tagcache. A read is a hit if it sent no SQL.
 */
public final class HitRates {

    private static final int WRITE_PERCENT = 3;
    private static final double TARGET = 0.95;

    private static final List<Application<?>> APPLICATIONS = List.of(
            new Application<>("blog", "A blog on JPA", BlogApplication.class, Blog.class, BlogTraffic::new),
            new Application<>(
                    "orders", "Orders on MyBatis", OrderApplication.class, OrderService.class, OrderTraffic::new));

    private static final String COLUMNS = "Reads | Of them, unchanged | Hits, of the unchanged | Stale reads |";

    private final StringBuilder totals = new StringBuilder(
            "### Hit rates\n\n| Application | Database | " + COLUMNS + " Target |\n" + "|---".repeat(7) + "|\n");
    private final StringBuilder details = new StringBuilder(
            "### Hit rates by method\n\n| Method | Database | " + COLUMNS + "\n" + "|---".repeat(6) + "|\n");
    private final SqlNodes nodes = new SqlNodes();
    private final int calls;

    private long staleReads;

    private HitRates(int calls) throws Exception {
        this.calls = calls;
    }

    public static void main(String[] commandLine) throws Exception {
        Bench.exitAfter(commandLine, arguments -> {
            List<Dialect> dialects = arguments.contenders(
                    name -> Dialect.valueOf(name.toUpperCase(Locale.ROOT)), List.of(Dialect.values()));
            Size size = Settings.parse("calls=20000 " + arguments.settings(), Size.class);
            return new HitRates(size.calls()).run(dialects);
        });
    }

    private boolean run(List<Dialect> dialects) throws Exception {
        for (Dialect dialect : dialects) {
            UnaryOperator<String> create = dialect == Dialect.MARIADB ? new MariaDb()::create : nodes.postgres::create;
            for (Application<?> application : APPLICATIONS) {
                measure(application, dialect, create.apply(application.name()));
            }
        }
        nodes.report("applications", totals + "\n" + details);
        return staleReads == 0;
    }

    private <S> void measure(Application<S> application, Dialect dialect, String url) throws IOException {
        System.out.printf("%s, %s%n", application.title(), dialect.title);
        dialect.run(application.name() + ".sql", url);
        nodes.redis.run("FLUSHALL");
        Count total = new Count();
        Map<String, Count> byMethod = new TreeMap<>();
        try (ConfigurableApplicationContext cached = nodes.withTagcache(application.configuration(), url);
                ConfigurableApplicationContext uncached = nodes.withoutTagcache(application.configuration(), url)) {
            S service = cached.getBean(application.service());
            S truth = uncached.getBean(application.service());
            LongAdder statements = cached.getBean("statements", LongAdder.class);
            Traffic<S> traffic = application.traffic().get();
            Map<List<?>, Object> lastAnswers = new HashMap<>();
            for (int call = 0; call < calls; call++) {
                if (traffic.random.nextInt(100) < WRITE_PERCENT) {
                    traffic.write(service);
                    continue;
                }
                Read<S> read = traffic.read();
                statements.reset();
                Object answer = read.call().apply(service);
                boolean hit = statements.sum() == 0;
                Object right = read.call().apply(truth);
                boolean unchanged = right.equals(lastAnswers.put(List.of(read.method(), read.arguments()), right));
                boolean stale = !right.equals(answer);
                total.add(unchanged, hit, stale);
                byMethod.computeIfAbsent(read.method(), unused -> new Count()).add(unchanged, hit, stale);
            }
        }
        staleReads += total.stale;
        String verdict = SqlNodes.verdict(total.hits >= TARGET * total.unchanged && total.stale == 0);
        totals.append("| %s | %s | %s | %.0f%%, %s |\n"
                .formatted(application.title(), dialect.title, total, 100 * TARGET, verdict));
        byMethod.forEach((method, count) ->
                details.append("| `%s.%s` | %s | %s |\n".formatted(application.name(), method, dialect.title, count)));
    }

    record Size(int calls) {}

    /** Its configuration has a bean named {@code statements} that counts the SQL sent, and its name is that of its script. */
    private record Application<S>(
            String name, String title, Class<?> configuration, Class<S> service, Supplier<Traffic<S>> traffic) {}

    private static final class Count {

        long reads;

        /** The reads that were made before, with the same right answer the last time. */
        long unchanged;

        long hits;
        long stale;

        void add(boolean isUnchanged, boolean isHit, boolean isStale) {
            reads++;
            unchanged += isUnchanged ? 1 : 0;
            hits += isUnchanged && isHit ? 1 : 0;
            stale += isStale ? 1 : 0;
        }

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT, "%,d | %,d | %.1f%% | %,d", reads, unchanged, 100.0 * hits / unchanged, stale);
        }
    }
}
