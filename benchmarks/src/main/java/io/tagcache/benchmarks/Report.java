package io.tagcache.benchmarks;

import static io.tagcache.benchmarks.Figures.number;
import static io.tagcache.benchmarks.Figures.time;

import io.tagcache.benchmarks.Row.Cell;
import io.tagcache.benchmarks.Row.Peer;
import io.tagcache.benchmarks.app.Scenario.Work;
import io.tagcache.benchmarks.fork.Costs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The figures as Markdown tables. */
final class Report {

    private static final String COMPARISON = "| Work | tagcache | Compared with | Its figure | Ratio | Target |";
    private static final String COSTS = "| Row | Contender | p99 | Redis CPU per call | Allocated per call |";
    private static final String EVICTIONS = "| Row | Contender | Nodes | Entries | Median | p99 | Evictions timed |";

    private final Map<String, List<String>> tables = new LinkedHashMap<>();
    private final Map<Cell, Figures> results;

    private Report(Map<Cell, Figures> results) {
        this.results = results;
    }

    static String of(List<Row> rows, Map<Cell, Figures> results) {
        Report report = new Report(results);
        rows.forEach(report::compare);
        Set<Cell> shown = new HashSet<>();
        rows.forEach(row -> row.cells().stream().filter(shown::add).forEach(cell -> report.detail(row, cell)));
        StringBuilder text = new StringBuilder();
        report.tables.forEach(
                (title, lines) -> text.append("### %s\n\n%s\n\n".formatted(title, String.join("\n", lines))));
        return text.toString();
    }

    private void compare(Row row) {
        Figures own = results.get(row.own());
        String work = row.title() + " (`" + row.name() + "`)";
        String figure = own == null ? "not measured" : own.toString();
        for (Peer peer : row.peers()) {
            Figures other = results.get(peer.cell());
            String ratio = "";
            String target = peer.target() == 0 ? "" : number(peer.target()) + "x";
            if (own != null && other != null) {
                double times = own.timesBetterThan(other);
                Work kind = row.own().scenario().work();
                ratio = kind == Work.START || kind.isStatement()
                        ? "adds " + time(own.median() - other.median())
                        : number(times) + "x";
                target += target.isEmpty() ? "" : times >= peer.target() ? ", met" : ", **not met**";
            }
            String theirs = other == null ? "not measured" : other.toString();
            add(row.section(), COMPARISON, work, figure, peer.title(), theirs, ratio, target);
            work = "";
            figure = "";
        }
    }

    private void detail(Row row, Cell cell) {
        Figures figures = results.get(cell);
        if (figures == null) {
            return;
        }
        String name = "`" + row.name() + "`";
        if (Figures.isRate(cell.scenario().work())) {
            add(
                    "Latency and cost",
                    COSTS,
                    name,
                    cell.contender().title(),
                    time(figures.median(Costs.P99)),
                    cell.scenario().touchesRedis() ? time(figures.median(Costs.REDIS_CPU)) : "",
                    number(figures.median("gc.alloc.rate.norm")) + " B");
        } else if (cell.scenario().work() == Work.EVICT) {
            long timed = figures.scores().getN();
            add(
                    "Eviction latency",
                    EVICTIONS,
                    name,
                    cell.contender().title(),
                    number(cell.scenario().nodes()),
                    number(cell.scenario().keys()),
                    time(figures.median()),
                    timed < 100 ? "" : time(figures.scores().getPercentile(99)),
                    number((double) timed));
        }
    }

    private void add(String table, String header, String... values) {
        tables.computeIfAbsent(table, title -> new ArrayList<>(List.of(header, "|" + "---|".repeat(values.length))))
                .add("| " + String.join(" | ", values) + " |");
    }
}
