package io.tagcache.benchmarks.shop;

import static io.tagcache.benchmarks.Figures.number;

import io.tagcache.benchmarks.Arguments;
import io.tagcache.benchmarks.Bench;
import io.tagcache.benchmarks.Machine;
import io.tagcache.benchmarks.Postgres;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** What {@code scripts/bench shop} runs. */
public final class ShopBench {

    static final int NODES = 2;

    private static final int ITERATIONS = 5;

    /** Many writes get their code compiled. */
    private static final Mix WARM_UP = new Mix(5, false);

    /** The JIT compiler has settled when it works for less than this share of the time. */
    private static final double SETTLED = 0.1;

    private static final double SLICE_SECONDS = 2;

    private final Map<Mix, Map<ShopContender, Measurement>> results = new LinkedHashMap<>();
    private final List<String> failures = new ArrayList<>();
    private final long start = System.nanoTime();
    private final Arguments arguments;
    private final Workload workload;
    private final double warmUp;
    private final double seconds;
    private final RedisCli redis;
    private final Postgres postgres = new Postgres();
    private final Database database;

    private ShopBench(Arguments arguments) throws Exception {
        this.arguments = arguments;
        this.workload = Workload.parse(arguments.settings());
        this.warmUp = arguments.warmUpSeconds(120);
        this.seconds = arguments.seconds(10);
        this.redis = new RedisCli(new Servers().ports(Store.REDIS));
        this.database = new Database(postgres, workload);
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
                + postgres.describe()
                + "- %s products, %d callers on each node, at most %s s of warm-up, %s s measured for each table\n"
                        .formatted(number(workload.products()), workload.threads(), number(warmUp), number(seconds));
        for (int round = 0; round < arguments.forks(1); round++) {
            for (ShopContender contender : contenders) {
                fork(contender);
                // Written after each contender, so that a run that is cut short leaves what it has.
                StringBuilder tables = new StringBuilder();
                results.forEach((mix, table) -> tables.append(new ShopReport(mix, table).markdown()));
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
            database.reset().toString(),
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

        /** Counts the warm-up too. With outside writes, it counts only what the journal promises to prevent. */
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
            // Few callers leave the JIT compiler more of a small machine.
            warmUp(Math.min(2, workload.threads()), WARM_UP, warmUp);
            for (Mix mix : workload.mixes()) {
                measure(mix);
            }
            if (contender.role() != Role.PEER && (staleReads > 0) != (contender.role() == Role.CONTROL)) {
                failures.add("%s had %d stale reads, warm-up included".formatted(contender.title(), staleReads));
            }
        }

        /** Caches every page, so that a faster contender does not also get a warmer cache. */
        private void fill() throws IOException {
            print(contender, "filling");
            // With derived tags, a product that was loaded in bulk would depend on its whole table.
            ask(node -> new Command.ReadAll(node, !contender.derivesTags()));
            if (contender.hasLocalTier()) {
                long queries = ask(node -> new Command.ReadAll((node + 1) % NODES, false)).queries;
                print(contender, "reading what the other node had cached took " + queries + " queries");
            }
        }

        /** Makes calls until the JIT compiler has settled for two slices of time in a row, or for at most that long. */
        private void warmUp(int threads, Mix mix, double most) throws IOException {
            double slice = Math.min(SLICE_SECONDS, most);
            double spent = 0;
            double share = 0;
            for (int settled = 0; settled < 2 && spent < most; spent += slice) {
                share = calls(threads, mix, slice).compilerShare(slice);
                settled = share < SETTLED ? settled + 1 : 0;
            }
            print(
                    contender,
                    "after %s s with %d callers, the JIT compiler works %s of the time"
                            .formatted(number(spent), threads, ShopReport.percent(share)));
        }

        private void measure(Mix mix) throws IOException {
            warmUp(workload.threads(), mix, warmUp / 8);
            Measurement result = results.computeIfAbsent(mix, unused -> new EnumMap<>(ShopContender.class))
                    .computeIfAbsent(contender, unused -> new Measurement());
            List<String> rates = new ArrayList<>();
            for (int i = 0; i < ITERATIONS; i++) {
                long[] ticks = Steal.ticks();
                long began = System.nanoTime();
                Tally tally = calls(workload.threads(), mix, seconds / ITERATIONS);
                double duration = (System.nanoTime() - began) / 1e9;
                result.add(tally, duration, Steal.shareSince(ticks));
                rates.add(number(tally.calls() / duration));
            }
            print(contender, "%s: %s calls per second".formatted(mix, String.join("  ", rates)));
        }

        private Tally calls(int threads, Mix mix, double duration) throws IOException {
            int phase = phases++;
            Tally tally = ask(node -> new Command.Run(threads, mix, duration, phase * NODES + node));
            if (!mix.outside()) {
                staleReads += tally.stale();
            } else if (contender == ShopContender.JOURNAL || contender == ShopContender.NONE) {
                staleReads += tally.staleByASecond;
            }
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
