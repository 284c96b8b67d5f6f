package io.tagcache.jdbc.internal.tags;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;

/** Counts what the endpoint shows: the statements that were treated coarsely, and each table's evictions. */
public final class SqlReport {

    private static final int MOST_KEPT = 1000;
    private static final int MOST_SHOWN = 50;
    private static final int LONGEST_TEXT = 300;

    /**
     * Strings, comments and numbers, which may be personal data. Where databases differ on the end of a string, it takes
     * the rest of the text. MySQL's strings can have double quotes, so those are kept only around a plain word that follows
     * a keyword or touches a dot.
     */
    private static final Pattern VALUES = Pattern.compile(
            "(?is)'[^'\\\\]*+(?:'|.*)|\\$\\w*\\$.*|/\\*.*?(?:\\*/|$)|(?:--|#)[^\\n]*|(?<![\\w\"])\\d[\\w.]*"
                    + "|(?<name>(?<=\\.|from |join |into |update |table )\"\\w+\"|\"\\w+\"(?=\\.))|\"[^\"\\\\]*+(?:\"|.*)");

    private final Cache<Coarse, LongAdder> statements = bounded();
    private final Cache<String, TableCounts> tables = bounded();
    private final LongAdder evictionsOfAll = new LongAdder();

    private static <K, V> Cache<K, V> bounded() {
        return Caffeine.newBuilder()
                .maximumSize(MOST_KEPT)
                .executor(Runnable::run)
                .build();
    }

    /** Returns the start of a statement, with a question mark for each value. */
    static String withoutValues(String sql) {
        String start = sql.substring(0, Math.min(sql.length(), LONGEST_TEXT));
        String masked = VALUES.matcher(start).replaceAll(match -> match.group(1) == null ? "?" : "$1");
        return masked.replaceAll("\\s+", " ").strip() + (sql.length() > LONGEST_TEXT ? "…" : "");
    }

    void ranCoarsely(String shownSql, boolean writes, String reason) {
        statements
                .get(new Coarse(shownSql, writes, reason), key -> new LongAdder())
                .increment();
    }

    void evicted(String table, boolean whole) {
        TableCounts counts = tables.get(table, name -> new TableCounts(new LongAdder(), new LongAdder()));
        counts.all().increment();
        counts.whole().add(whole ? 1 : 0);
    }

    void evictedEverything() {
        evictionsOfAll.increment();
    }

    Summary summary() {
        return new Summary(
                evictionsOfAll.sum(),
                tables.asMap().entrySet().stream()
                        .map(table -> new TableEvictions(
                                table.getKey(),
                                table.getValue().all().sum(),
                                table.getValue().whole().sum()))
                        .sorted(Comparator.comparingLong(TableEvictions::evictions)
                                .reversed())
                        .limit(MOST_SHOWN)
                        .toList(),
                statements.asMap().entrySet().stream()
                        .map(each -> new CoarseStatement(
                                each.getKey().sql(),
                                each.getKey().writes() ? "write" : "read",
                                each.getKey().reason(),
                                each.getValue().sum()))
                        .sorted(Comparator.comparingLong(CoarseStatement::count).reversed())
                        .limit(MOST_SHOWN)
                        .toList());
    }

    private record Coarse(String sql, boolean writes, String reason) {}

    private record TableCounts(LongAdder all, LongAdder whole) {}

    /** This node's counts since it started, the largest first. */
    public record Summary(long evictionsOfAll, List<TableEvictions> tables, List<CoarseStatement> coarseStatements) {}

    /** The commits that changed a table, and those of them that evicted all its rows. */
    public record TableEvictions(String table, long evictions, long ofAllRows) {}

    /** A write that evicted all derived tags, or a read that any write evicts. */
    public record CoarseStatement(String sql, String kind, String reason, long count) {}
}
