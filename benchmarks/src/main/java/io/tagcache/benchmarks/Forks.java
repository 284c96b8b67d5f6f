package io.tagcache.benchmarks;

import io.tagcache.benchmarks.Row.Cell;
import io.tagcache.benchmarks.app.Scenario;
import io.tagcache.benchmarks.fork.Calls;
import io.tagcache.benchmarks.fork.Costs;
import io.tagcache.benchmarks.fork.Eviction;
import io.tagcache.benchmarks.fork.Memory;
import io.tagcache.benchmarks.fork.Programs;
import io.tagcache.benchmarks.fork.Start;
import io.tagcache.benchmarks.fork.Statements;
import io.tagcache.benchmarks.fork.Steal;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Has JMH measure a cell in one new JVM. */
record Forks(Arguments arguments, Path log) {

    private static final Path TARGET = Path.of("benchmarks", "target");
    private static final int ITERATIONS = 3;

    RunResult run(Cell cell, List<Integer> ports) throws Exception {
        ChainedOptionsBuilder options = options(cell.scenario())
                .param("contender", cell.contender().name())
                .param("scenario", cell.scenario().settings())
                .param("ports", ports.stream().map(String::valueOf).collect(Collectors.joining(",")))
                .jvmArgs(arguments.jvmArguments().toArray(String[]::new))
                // Otherwise JMH waits for the threads that a contender leaves behind.
                .jvmArgsAppend("-Djmh.shutdownTimeout=0")
                .addProfiler(Steal.class)
                .timeUnit(TimeUnit.SECONDS)
                .shouldFailOnError(true)
                .output(log.toString())
                .forks(1);
        for (String profiler : arguments.profilers()) {
            String[] parts = profiler.split(":", 2);
            options.addProfiler(parts[0], parts.length > 1 ? parts[1] : "");
        }
        if (cell.scenario().virtual()) {
            options.jvm(Programs.run(List.of("scripts/jdk25")).strip())
                    .jvmArgsPrepend("-Djmh.executor=VIRTUAL", "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED");
        }
        // JMH gives its forks the class path that this property names.
        System.setProperty("java.class.path", classPath(cell.scenario()));
        try {
            RunResult result = new Runner(options.build()).runSingle();
            Files.readAllLines(log).stream()
                    .filter(line -> !arguments.profilers().isEmpty() || line.matches(".* (WARN|ERROR) .*"))
                    .forEach(System.out::println);
            return result;
        } catch (RunnerException e) {
            System.out.println(Files.readString(log));
            throw e;
        }
    }

    private static String classPath(Scenario scenario) throws IOException {
        Path libraries = TARGET.resolve(scenario.needsFullClassPath() ? "full-classpath" : "classpath");
        return TARGET.resolve("classes") + File.pathSeparator + Files.readString(libraries);
    }

    private ChainedOptionsBuilder options(Scenario scenario) {
        return switch (scenario.work()) {
            case HIT, FILL, MIXED -> calls(scenario);
            case EVICT -> shots(Eviction.class, Math.max(15, Math.min(200, 100_000 / scenario.keys())));
            case MEMORY -> shots(Memory.class, 1);
            case START -> shots(Start.class, 1);
            case QUERY, QUERY_IN_TRANSACTION, UPDATE -> statements();
        };
    }

    private ChainedOptionsBuilder calls(Scenario scenario) {
        double warmUp = arguments.warmUpSeconds(usualWarmUp(scenario));
        // Entries are promoted in the pauses between iterations too, so fills are timed in one piece.
        boolean fills = scenario.work() == Scenario.Work.FILL;
        int iterations = fills ? 1 : ITERATIONS;
        return new OptionsBuilder()
                .include(Calls.class.getName())
                .mode(Mode.Throughput)
                .threads(scenario.threads())
                .param("headStartMillis", String.valueOf(Math.round(warmUp * 600)))
                .warmupIterations(2)
                .warmupTime(duration(warmUp * 0.2))
                .measurementIterations(iterations)
                .measurementTime(duration(arguments.seconds(fills ? 10 : 1.5) / iterations))
                .addProfiler(Costs.class)
                .addProfiler(GCProfiler.class);
    }

    private ChainedOptionsBuilder statements() {
        return new OptionsBuilder()
                .include(Statements.class.getName())
                .mode(Mode.AverageTime)
                .warmupIterations(2)
                .warmupTime(duration(arguments.warmUpSeconds(14) / 2))
                .measurementIterations(ITERATIONS)
                .measurementTime(duration(arguments.seconds(3) / ITERATIONS));
    }

    /** Returns the seconds that the JIT compiler needs to settle, on two cores that the callers keep busy. */
    private static double usualWarmUp(Scenario scenario) {
        if (scenario.work() != Scenario.Work.HIT) {
            return 30;
        }
        return !scenario.touchesRedis() ? 3 : scenario.threads() > 1 ? 12 : 7;
    }

    private static ChainedOptionsBuilder shots(Class<?> benchmark, int count) {
        return new OptionsBuilder()
                .include(benchmark.getName())
                .mode(Mode.SingleShotTime)
                .warmupIterations(0)
                .measurementIterations(count);
    }

    private static TimeValue duration(double seconds) {
        return TimeValue.milliseconds(Math.round(seconds * 1000));
    }
}
