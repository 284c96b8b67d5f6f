package io.tagcache.benchmarks.shop;

import static io.tagcache.benchmarks.Figures.number;

import io.tagcache.benchmarks.Arguments;
import io.tagcache.benchmarks.Bench;
import io.tagcache.benchmarks.Machine;
import io.tagcache.benchmarks.Servers;
import io.tagcache.benchmarks.app.Scenario.Store;
import io.tagcache.benchmarks.fork.RedisCli;
import io.tagcache.benchmarks.fork.Steal;
import io.tagcache.benchmarks.shop.contenders.ShopContender;
import io.tagcache.benchmarks.shop.contenders.ShopContender.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** What {@code scripts/bench shop} runs. */
public final class ShopBench {

    static final int NODES = 2;

    private static final List<Integer> WRITE_PERCENTS = List.of(1, 5);
    private static final int ITERATIONS = 5;

    private final Map<Integer, Map<ShopContender, Measurement>> results = new TreeMap<>();
    private final List<String> failures = new ArrayList<>();
    private final long start = System.nanoTime();
    private final Arguments arguments;
    private final Workload workload;
    private final double warmUp;
    private final double seconds;
    private final RedisCli redis;
    private final Database database;

    private ShopBench(Arguments arguments) throws Exception {
        this.arguments = arguments;
        this.workload = Workload.parse(arguments.settings());
        this.warmUp = arguments.warmUpSeconds(40);
        this.seconds = arguments.seconds(10);
        this.redis = new RedisCli(new Servers().ports(Store.REDIS));
        this.database = new Database(workload);
    }

    public static void main(String[] commandLine) throws Exception {
        Bench.exitAfter(commandLine, arguments -> {
            List<ShopContender> contenders = arguments.contenders(
                    ShopContender::named,
                    Stream.of(ShopContender.values())
                            .filter(contender -> contender.role() != Role.CONTROL)
                            .toList());
            return new ShopBench(arguments).run(contenders);
        });
    }

    private boolean run(List<ShopContender> contenders) throws IOException {
        Path report = Files.createDirectories(Bench.OUTPUT).resolve("shop.md");
        String machine = Machine.describe(redis, arguments.jvmArguments())
                + "- PostgreSQL %s on the same cores, with `%s`\n".formatted(database.version(), Database.SETTINGS)
                + "- %s products, %d callers on each node, %s s of warm-up, %s s measured at each share of writes\n"
                        .formatted(number(workload.products()), workload.threads(), number(warmUp), number(seconds));
        for (int round = 0; round < arguments.forks(1); round++) {
            for (ShopContender contender : contenders) {
                fork(contender);
                // Written after each contender, so that a run that is cut short leaves what it has.
                StringBuilder tables = new StringBuilder();
                results.forEach((writePercent, table) -> tables.append(ShopReport.table(writePercent, table)));
                Files.writeString(report, tables + machine);
            }
        }
        System.out.printf("%n%s%nWrote %s%n", Files.readString(report), report);
        failures.forEach(failure -> System.out.println("FAILED: " + failure));
        return failures.isEmpty();
    }

    /** Measures a contender in a new pair of JVMs, on an empty Redis and the original data. */
    private void fork(ShopContender contender) throws IOException {
        redis.run("FLUSHALL");
        String[] node = {
            contender.name(),
            arguments.settings(),
            database.reset(workload).toString(),
            String.valueOf(redis.ports().get(0)),
            database.url()
        };
        print(contender, "starting");
        try (NodeProcess first = new NodeProcess(arguments.jvmArguments(), node);
                NodeProcess second = new NodeProcess(arguments.jvmArguments(), node)) {
            first.reply();
            second.reply();
            new Fork(contender, List.of(first, second)).run();
        } catch (IOException e) {
            results.values().forEach(table -> table.remove(contender));
            failures.add(contender.title() + ": " + e.getMessage());
        }
    }

    private void print(ShopContender contender, String news) {
        System.out.printf("%4.0f s  %-24s %s%n", (System.nanoTime() - start) / 1e9, contender.title(), news);
    }

    /** The phases of one contender on its running nodes. */
    private final class Fork {

        private final ShopContender contender;
        private final List<NodeProcess> nodes;

        /** Counts the warm-up too. */
        private long staleReads;

        private int phases;

        Fork(ShopContender contender, List<NodeProcess> nodes) {
            this.contender = contender;
            this.nodes = nodes;
        }

        void run() throws IOException {
            if (contender.role() != Role.BASELINE) {
                fill();
            }
            print(contender, "warming up");
            // Few callers leave the JIT compiler more of a small machine, and many writes get their code compiled.
            calls(Math.min(2, workload.threads()), WRITE_PERCENTS.get(WRITE_PERCENTS.size() - 1), warmUp);
            for (int writePercent : WRITE_PERCENTS) {
                measure(writePercent);
            }
            if (contender.role() != Role.PEER && (staleReads > 0) != (contender.role() == Role.CONTROL)) {
                failures.add("%s had %d stale reads, warm-up included".formatted(contender.title(), staleReads));
            }
        }

        /** Caches every page, so that a faster contender does not also get a warmer cache. */
        private void fill() throws IOException {
            print(contender, "filling");
            // With derived tags, a product that was loaded in bulk would depend on its whole table.
            ask(node -> new Command.ReadAll(node, contender != ShopContender.DERIVED));
            if (contender.hasLocalTier()) {
                long queries = ask(node -> new Command.ReadAll((node + 1) % NODES, false)).queries;
                print(contender, "reading what the other node had cached took " + queries + " queries");
            }
        }

        private void measure(int writePercent) throws IOException {
            calls(workload.threads(), writePercent, warmUp / 5);
            Measurement result = results.computeIfAbsent(writePercent, unused -> new EnumMap<>(ShopContender.class))
                    .computeIfAbsent(contender, unused -> new Measurement());
            List<String> rates = new ArrayList<>();
            for (int i = 0; i < ITERATIONS; i++) {
                long[] ticks = Steal.ticks();
                long began = System.nanoTime();
                Tally tally = calls(workload.threads(), writePercent, seconds / ITERATIONS);
                double duration = (System.nanoTime() - began) / 1e9;
                result.add(tally, duration, Steal.shareSince(ticks));
                rates.add(number(tally.calls() / duration));
            }
            print(contender, "%d%% writes: %s calls per second".formatted(writePercent, String.join("  ", rates)));
        }

        private Tally calls(int threads, int writePercent, double duration) throws IOException {
            int phase = phases++;
            Tally tally = ask(node -> new Command.Run(threads, writePercent, duration, phase * NODES + node));
            staleReads += tally.stale();
            return tally;
        }

        private Tally ask(IntFunction<Command> command) throws IOException {
            for (int node = 0; node < NODES; node++) {
                nodes.get(node).send(command.apply(node));
            }
            Tally total = new Tally();
            for (NodeProcess node : nodes) {
                total.add(node.reply());
            }
            return total;
        }
    }
}
