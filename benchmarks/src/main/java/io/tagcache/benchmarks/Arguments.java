package io.tagcache.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import joptsimple.OptionParser;
import joptsimple.OptionSet;
import joptsimple.OptionSpec;

/** The command line. */
public final class Arguments {

    private static final String USAGE = """
            Usage: scripts/bench [options]          the target rows
                   scripts/bench [options] all      every row
                   scripts/bench [options] REGEX    the rows whose whole name matches
                   scripts/bench [options] shop     the shop on PostgreSQL
                   scripts/bench [-n] applications  the hit rates of derived tags; takes -c postgresql,mariadb and -s calls=N
                   scripts/bench [-n] uncached      the statements of an application that caches nothing; takes -w and -t
                   scripts/bench [-n] journal       the journal's delay and cost; takes -w and -t
                   scripts/bench [-n] hit-ratio     the near cache's hit ratio beside Caffeine's

              -f, --forks N       JVMs for each contender (3 for most target rows, lone Redis callers and start-up, else 1)
              -c, --only NAMES    of tagcache,redis,sets,caffeine,jetcache,redisson,boot
              -w, --warm-up S     seconds of warm-up in each fork
              -t, --time S        seconds of measurement in each fork
              -s, --set NAME=V    changes a setting of every row, such as threads=8
              -j, --jvm ARG       an argument for the forked JVMs; may be repeated
              -p, --prof NAME     a JMH profiler, such as stack or jfr:dir=/tmp/jfr; prints JMH's output
              -n, --no-build      runs what was last built
              -l, --list          prints the rows instead of running them

            The shop takes -f (1), -w (at most 120), -t (10 for each table), -j and -n, and:
              -c, --only NAMES    of none,redis,sets,jetcache,hibernate,named,derived,journal,limit
                                  and the controls unevicted,unordered
              -s, --set NAME=V    products (100000), threads (8 on each node), nearMegabytes (384),
                                  writes (1,5 percent) or outside (5 percent of writes, a tenth from outside; 0 for none)
            """;

    private final OptionParser parser = new OptionParser();
    private final OptionSpec<Integer> forks = option("f", "forks", Integer.class);
    private final OptionSpec<String> only = option("c", "only", String.class);
    private final OptionSpec<Double> warmUp = option("w", "warm-up", Double.class);
    private final OptionSpec<Double> time = option("t", "time", Double.class);
    private final OptionSpec<String> settings = option("s", "set", String.class);
    private final OptionSpec<String> jvm = option("j", "jvm", String.class);
    private final OptionSpec<String> profilers = option("p", "prof", String.class);
    private final OptionSpec<String> selection = parser.nonOptions();
    private final OptionSet given;

    Arguments(String... arguments) {
        Stream.of("no-build", "list", "help").forEach(flag -> parser.acceptsAll(List.of(flag, flag.substring(0, 1))));
        given = parser.parse(arguments);
    }

    static String usage() {
        return USAGE;
    }

    boolean has(String flag) {
        return given.has(flag);
    }

    /** Returns the name of the report's files. */
    String reportName() {
        List<String> patterns = given.valuesOf(selection);
        return patterns.isEmpty() ? "targets" : patterns.equals(List.of("all")) ? "all" : "selected";
    }

    List<Row> rows() throws IOException {
        List<String> patterns = given.valuesOf(selection);
        List<Row> rows = Row.readAll(settings()).stream()
                .filter(row -> patterns.isEmpty()
                        ? row.isTarget()
                        : patterns.stream()
                                .anyMatch(regex ->
                                        regex.equals("all") || row.name().matches(regex)))
                .toList();
        if (rows.isEmpty()) {
            throw new IllegalArgumentException("No row matches " + patterns + "; see scripts/bench --list all");
        }
        return rows;
    }

    /** Returns the contenders that were named, or else the usual ones. */
    public <C> List<C> contenders(Function<String, C> named, List<C> usual) {
        return given.has(only)
                ? Stream.of(given.valueOf(only).split(",", -1)).map(named).toList()
                : usual;
    }

    public String settings() {
        return String.join(" ", given.valuesOf(settings));
    }

    public int forks(int usual) {
        return given.has(forks) ? given.valueOf(forks) : usual;
    }

    public double warmUpSeconds(double usual) {
        return given.has(warmUp) ? given.valueOf(warmUp) : usual;
    }

    public double seconds(double usual) {
        return given.has(time) ? given.valueOf(time) : usual;
    }

    public List<String> jvmArguments() {
        return Stream.concat(Stream.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"), given.valuesOf(jvm).stream())
                .toList();
    }

    List<String> profilers() {
        return given.valuesOf(profilers);
    }

    private <T> OptionSpec<T> option(String letter, String name, Class<T> type) {
        return parser.acceptsAll(List.of(letter, name)).withRequiredArg().ofType(type);
    }
}
