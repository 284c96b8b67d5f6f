package io.tagcache.benchmarks.sql;

import static io.tagcache.benchmarks.Figures.number;
import static io.tagcache.benchmarks.Figures.time;

import io.tagcache.benchmarks.Bench;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.Assert;

/** What {@code scripts/bench journal} runs: writes to the shop's data from outside, while two nodes empty the journal. */
public final class JournalRows {

    private static final String WITH = "with_journal";
    private static final String WITHOUT = "without_journal";

    private static final int PRODUCTS = 100_000;
    private static final int WATCHERS = 16;
    private static final int WRITERS = 4;
    private static final int WRITES_PER_SECOND = 5000;

    private final StringBuilder table = new StringBuilder("""
            ### The journal

            | Work | Result | Target |
            |---|---|---|
            """);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final SqlNodes servers = new SqlNodes();
    private final List<Revisions> nodes = new ArrayList<>();
    private final double warmUp;
    private final double seconds;

    private JournalRows(double warmUp, double seconds) throws Exception {
        this.warmUp = warmUp;
        this.seconds = seconds;
    }

    public static void main(String[] commandLine) throws Exception {
        Bench.exitAfter(
                commandLine, arguments -> new JournalRows(arguments.warmUpSeconds(10), arguments.seconds(8)).run());
    }

    private boolean run() throws Exception {
        servers.postgres.create(
                WITHOUT, "shop.sql", Map.of("products", PRODUCTS, "categories", 500, "per_category", PRODUCTS / 500));
        servers.postgres.copy(WITHOUT, WITH);
        try (ConfigurableApplicationContext first = startNode();
                ConfigurableApplicationContext second = startNode()) {
            nodes.add(first.getBean(Revisions.class));
            nodes.add(second.getBean(Revisions.class));
            // The warm-up gives the nodes the same work as the busiest row.
            CompletableFuture<Double> writes = writeSteadily(warmUp);
            timeUntilSeen(warmUp);
            writes.join();
            quietWrites();
            busyWrites();
            connected(WITHOUT, without -> connected(WITH, with -> costs(without, with)));
        }
        servers.report("journal", table.toString());
        return true;
    }

    private ConfigurableApplicationContext startNode() {
        return servers.withTagcache(
                Application.class, servers.postgres.url(WITH), "tagcache.jdbc.journal.install=true");
    }

    private void quietWrites() {
        long loadsBefore = loads();
        Histogram delays = timeUntilSeen(seconds);
        long loads = loads() - loadsBefore;
        // A node that served nothing from its cache would see every write at once.
        Assert.state(
                loads <= 4 * delays.getTotalCount() + WATCHERS,
                () -> "%d writes led to %d loads".formatted(delays.getTotalCount(), loads));
        add("Until both nodes show an outside write", describe(delays), "250 ms at p99", p99(delays) < 0.25);
    }

    private void busyWrites() {
        CompletableFuture<Double> rate = writeSteadily(seconds);
        CompletableFuture<Histogram> delays = CompletableFuture.supplyAsync(() -> timeUntilSeen(seconds), threads);
        List<Long> rows = new ArrayList<>();
        connected(WITH, jdbc -> {
            do {
                pause(Duration.ofMillis(200));
                rows.add(Objects.requireNonNull(
                        jdbc.queryForObject("select count(*) from tagcache_journal", Long.class)));
            } while (!rate.isDone());
        });
        long most = rows.stream().mapToLong(Long::longValue).max().orElseThrow();
        add(
                number(rate.join()) + " outside writes a second, for " + time(seconds),
                "at most %s rows in the journal, and %s at the end; seen after %s"
                        .formatted(
                                number((double) most),
                                number((double) rows.get(rows.size() - 1)),
                                describe(delays.join())),
                number(WRITES_PER_SECOND) + " a second, with less than a second's writes waiting",
                rate.join() >= 0.98 * WRITES_PER_SECOND && most < WRITES_PER_SECOND && p99(delays.join()) < 1);
    }

    private void costs(JdbcTemplate without, JdbcTemplate with) {
        List.of(without, with).forEach(jdbc -> jdbc.execute("vacuum full product"));
        Turns one = Turns.take(() -> updateOne(without), () -> updateOne(with), warmUp / 5, seconds / 2);
        double added = one.other() - one.base();
        add(
                "An update of one row",
                "%s more: %s against %s".formatted(time(added), time(one.other()), time(one.base())),
                "50 µs more",
                added < 50e-6);
        String all = "update product set stock = stock + 1";
        Turns bulk = Turns.take(() -> without.update(all), () -> with.update(all), 0, seconds);
        add(
                "An update of 100,000 rows",
                "%s times as long: %s against %s"
                        .formatted(number(bulk.ratio()), time(bulk.other()), time(bulk.base())),
                "1.5 times",
                bulk.ratio() < 1.5);
    }

    /** Each watcher changes a product of its own that both nodes have cached, and asks them every 2 ms until they show it. */
    private Histogram timeUntilSeen(double duration) {
        Histogram delays = new ConcurrentHistogram(3);
        long start = System.nanoTime();
        onConnections(WATCHERS, (jdbc, id) -> {
                    while (System.nanoTime() - start < duration * 1e9) {
                        // At random, so that writes do not fall into step with the nodes' reading of the journal.
                        pause(Duration.ofMillis(ThreadLocalRandom.current().nextLong(300)));
                        nodes.forEach(node -> node.of(id));
                        int revision = Objects.requireNonNull(jdbc.queryForObject(
                                "update product set revision = revision + 1 where id = ? returning revision",
                                Integer.class,
                                id));
                        long written = System.nanoTime();
                        while (nodes.stream().anyMatch(node -> node.of(id) < revision)) {
                            Assert.state(
                                    System.nanoTime() - written < TimeUnit.SECONDS.toNanos(10),
                                    "An outside write was not seen");
                            pause(Duration.ofMillis(2));
                        }
                        delays.recordValue(System.nanoTime() - written);
                    }
                })
                .join();
        return delays;
    }

    /** Writes at a fixed rate, or as fast as the database can. The result is the rate that was reached. */
    private CompletableFuture<Double> writeSteadily(double duration) {
        AtomicLong written = new AtomicLong();
        long start = System.nanoTime();
        return onConnections(WRITERS, (jdbc, writer) -> {
                    for (long now = start; now - start < duration * 1e9; now = System.nanoTime()) {
                        if (written.get() < WRITES_PER_SECOND * ((now - start) / 1e9)) {
                            written.incrementAndGet();
                            updateOne(jdbc);
                        } else {
                            pause(Duration.ofMillis(1));
                        }
                    }
                })
                .thenApply(done -> written.get() / duration);
    }

    private static void updateOne(JdbcTemplate jdbc) {
        jdbc.update(
                "update product set stock = stock + 1, revision = revision + 1 where id = ?",
                ThreadLocalRandom.current().nextLong(WATCHERS, PRODUCTS));
    }

    private CompletableFuture<Void> onConnections(int count, ObjIntConsumer<JdbcTemplate> work) {
        return CompletableFuture.allOf(IntStream.range(0, count)
                .mapToObj(index ->
                        CompletableFuture.runAsync(() -> connected(WITH, jdbc -> work.accept(jdbc, index)), threads))
                .toArray(CompletableFuture[]::new));
    }

    private void connected(String database, Consumer<JdbcTemplate> work) {
        try (SingleConnectionDataSource connection =
                new SingleConnectionDataSource(servers.postgres.url(database), true)) {
            work.accept(new JdbcTemplate(connection));
        }
    }

    private long loads() {
        return nodes.stream().mapToLong(Revisions::loads).sum();
    }

    private void add(String work, String result, String target, boolean met) {
        table.append("| %s | %s | %s, %s |\n".formatted(work, result, target, SqlNodes.verdict(met)));
    }

    private static String describe(Histogram delays) {
        return "%s at the median and %s at p99, of %d writes"
                .formatted(time(delays.getValueAtPercentile(50) / 1e9), time(p99(delays)), delays.getTotalCount());
    }

    private static double p99(Histogram delays) {
        return delays.getValueAtPercentile(99) / 1e9;
    }

    private static void pause(Duration duration) {
        LockSupport.parkNanos(duration.toNanos());
    }

    @Import({JdbcApplication.class, Revisions.class})
    static class Application {}
}
