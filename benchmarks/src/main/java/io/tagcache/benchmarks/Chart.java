package io.tagcache.benchmarks;

import io.tagcache.benchmarks.Row.Cell;
import io.tagcache.benchmarks.app.Contender;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Calls per second as an SVG bar chart, with one group of bars, on a scale of its own, for each row. */
final class Chart {

    private static final int LEFT = 180;
    private static final int LONGEST_BAR = 470;
    private static final int LINE = 20;

    private static final String PAGE = """
            <svg xmlns="http://www.w3.org/2000/svg" width="760" height="%1$d" viewBox="0 0 760 %1$d" role="img"
                 font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">
            <title>Calls per second of tagcache and its peers</title>
            <rect width="760" height="%1$d" fill="#fff"/>
            <text x="16" y="28" font-size="16" font-weight="600">Calls per second</text>
            <text x="744" y="28" text-anchor="end" fill="#59636e">Longer is better. Each group has its own scale.</text>
            %2$s</svg>
            """;
    private static final String HEADING = """
            <text x="16" y="%d" font-weight="600">%s</text>
            """;
    private static final String BAR = """
            <g transform="translate(%d %d)"><text x="-8" text-anchor="end">%s</text>\
            <rect y="-12" width="%d" height="15" fill="%s"/><text x="%d">%s</text></g>
            """;

    private Chart() {}

    static String of(List<Row> rows, Map<Cell, Figures> results) {
        StringBuilder body = new StringBuilder();
        int y = 2 * LINE;
        for (Row row : rows) {
            List<Map.Entry<Contender, Double>> bars = results.entrySet().stream()
                    .filter(result -> row.cells().contains(result.getKey()))
                    .filter(result -> result.getKey().contender() != Contender.TAGCACHE
                            || result.getKey().equals(row.own()))
                    .map(result -> Map.entry(
                            result.getKey().contender(), result.getValue().median()))
                    .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                    .toList();
            if (bars.isEmpty() || !Figures.isRate(row.own().scenario().work())) {
                continue;
            }
            y += LINE;
            body.append(HEADING.formatted(y, row.title().replace("`", "")));
            for (Map.Entry<Contender, Double> bar : bars) {
                y += LINE;
                long width = Math.max(
                        1, Math.round(LONGEST_BAR * bar.getValue() / bars.get(0).getValue()));
                String colour = bar.getKey() == Contender.TAGCACHE ? "#0969da" : "#afb8c1";
                body.append(BAR.formatted(
                        LEFT, y, bar.getKey().title(), width, colour, width + 6, Figures.number(bar.getValue())));
            }
            y += LINE / 2;
        }
        return PAGE.formatted(y + LINE / 2, body);
    }
}
