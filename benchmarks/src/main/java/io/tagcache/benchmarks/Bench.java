package io.tagcache.benchmarks;

import io.tagcache.benchmarks.Row.Cell;
import io.tagcache.benchmarks.app.Contender;
import io.tagcache.benchmarks.app.Scenario;
import io.tagcache.benchmarks.app.Scenario.Store;
import io.tagcache.benchmarks.app.Scenario.Work;
import io.tagcache.benchmarks.fork.Costs;
import io.tagcache.benchmarks.fork.RedisCli;
import io.tagcache.benchmarks.fork.Steal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import joptsimple.OptionException;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.RunnerException;
import org.springframework.util.function.ThrowingFunction;

/** What {@code scripts/bench} runs. */
public final class Bench {

    public static final Path OUTPUT = Path.of("benchmarks", "target", "results");

    /** A fork that lost more of its processor time to the machine's host is run again. */
    private static final double MOST_STEAL = 0.025;

    private static final int MOST_ATTEMPTS = 6;

    private final Map<Cell, Figures> results = new LinkedHashMap<>();
    private final List<Cell> failed = new ArrayList<>();
    private final Set<String> disturbed = new LinkedHashSet<>();
    private final Servers servers = new Servers();
    private final long start = System.nanoTime();
    private final Arguments arguments;
    private final Forks forks;

    private Bench(Arguments arguments) throws IOException {
        this.arguments = arguments;
        this.forks = new Forks(arguments, Files.createDirectories(OUTPUT).resolve("last-fork.log"));
    }

    public static void main(String[] commandLine) throws Exception {
        exitAfter(commandLine, arguments -> {
            if (arguments.has("list")) {
                arguments.rows().forEach(row -> System.out.printf("%-26s %s%n", row.name(), row.title()));
                return true;
            }
            return new Bench(arguments).run(arguments.rows());
        });
    }

    /** Reads the command line, and ends the JVM with the outcome of a run that says whether it succeeded. */
    public static void exitAfter(String[] commandLine, ThrowingFunction<Arguments, Boolean> run) throws Exception {
        try {
            Arguments arguments = new Arguments(commandLine);
            if (arguments.has("help")) {
                System.out.print(Arguments.usage());
            } else {
                System.exit(run.applyWithException(arguments) ? 0 : 1);
            }
        } catch (OptionException | IllegalArgumentException e) {
            System.err.printf("%s%n%n%s", e.getMessage(), Arguments.usage());
            System.exit(2);
        }
    }

    private boolean run(List<Row> rows) throws Exception {
        String machine = Machine.describe(new RedisCli(servers.ports(Store.REDIS)), arguments.jvmArguments());
        Path tables = OUTPUT.resolve(arguments.reportName() + ".md");
        Path chart = OUTPUT.resolve(arguments.reportName() + ".svg");
        List<Row> charted = rows.stream().anyMatch(Row::isTarget)
                ? rows.stream().filter(Row::isTarget).toList()
                : rows;
        for (Row row : rows) {
            measure(row);
            // Written after each row, so that a run that is cut short leaves what it has.
            Files.writeString(tables, Report.of(rows, results) + machine + disturbances());
            Files.writeString(chart, Chart.of(charted, results));
        }
        System.out.printf("%n%s%nWrote %s and %s%n", Files.readString(tables), tables, chart);
        failed.forEach(cell -> System.out.println("FAILED: " + cell));
        return failed.isEmpty();
    }

    private String disturbances() {
        return disturbed.isEmpty()
                ? ""
                : "- The host was busy in every attempt at: " + String.join(", ", disturbed) + "\n";
    }

    /** Contenders take turns, so that a change in the machine's speed affects them alike. */
    private void measure(Row row) throws Exception {
        List<Contender> contenders = arguments.contenders(Contender::named, List.of(Contender.values()));
        List<Cell> cells = row.cells().stream()
                .filter(cell -> contenders.contains(cell.contender()) && !results.containsKey(cell))
                .toList();
        int rounds = cells.stream().mapToInt(cell -> forks(row, cell)).max().orElse(0);
        for (int round = 0; round < rounds; round++) {
            for (Cell cell : cells) {
                if (round < forks(row, cell) && !failed.contains(cell)) {
                    fork(row, cell);
                }
            }
        }
    }

    private int forks(Row row, Cell cell) {
        Scenario scenario = cell.scenario();
        // A lone caller's round trip differs more from one JVM to the next than between contenders.
        boolean several = switch (scenario.work()) {
            case HIT, FILL, MIXED -> row.isTarget() || (scenario.threads() == 1 && scenario.touchesRedis());
            case START, QUERY, QUERY_IN_TRANSACTION, UPDATE -> true;
            case EVICT, MEMORY -> false;
        };
        return arguments.forks(several ? 3 : 1);
    }

    private void fork(Row row, Cell cell) throws Exception {
        Work work = cell.scenario().work();
        String outcome;
        try {
            RunResult result = undisturbed(row, cell);
            results.computeIfAbsent(cell, unused -> new Figures(work)).add(result);
            Figures alone = new Figures(work);
            alone.add(result);
            outcome = alone + (Figures.isRate(work) ? ", JIT " + Figures.time(alone.median(Costs.COMPILING)) : "");
            if (work == Work.FILL) {
                outcome += ", less %.0f%% that were not promoted".formatted(100 * alone.median(Costs.UNPAID));
            }
        } catch (RunnerException e) {
            results.remove(cell);
            failed.add(cell);
            outcome = "FAILED";
        }
        print(row, cell, outcome);
    }

    private RunResult undisturbed(Row row, Cell cell) throws Exception {
        for (int attempt = 1; ; attempt++) {
            RunResult result = forks.run(cell, servers.ports(cell.scenario().store()));
            double stolen = Steal.shareOf(result);
            if (stolen <= MOST_STEAL) {
                return result;
            }
            print(row, cell, "the host took %.0f%% of the time".formatted(100 * stolen));
            if (attempt == MOST_ATTEMPTS) {
                disturbed.add("`" + row.name() + "` (" + cell.contender().title() + ")");
                return result;
            }
        }
    }

    private void print(Row row, Cell cell, String outcome) {
        System.out.printf(
                "%4.0f s  %-26s %-22s %s%n",
                (System.nanoTime() - start) / 1e9, row.name(), cell.contender().title(), outcome);
    }
}
