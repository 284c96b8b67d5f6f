package io.tagcache.jdbc.internal.sql;

import io.tagcache.jdbc.internal.sql.ParsedSql.Control;
import io.tagcache.jdbc.internal.sql.ParsedSql.Kind;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Judges a statement that is not parsed by the words in it. Words in strings and comments count too, which can only make
 * the verdict coarser.
 */
final class Keywords {

    private static final Pattern LEADING_FILLER = Pattern.compile("[\\s({]++|--[^\\r\\n]*+|(?s:/\\*(?!M?!).*?\\*/)");
    private static final Pattern WORD = Pattern.compile("\\w*+");
    private static final Pattern SECOND_STATEMENT = Pattern.compile(";[\\s;]*+\\S");
    private static final Pattern CALL = Pattern.compile("(?U)(?<![\\w$])([\\w$]++)[\"`]?\\s*+\\(");
    private static final Pattern WRITE =
            words("insert|(?<!for\\s)(?<!for\\sno\\skey\\s)update|delete|merge|into|call|execute|prepared");
    private static final Pattern QUERY = words("select|show");
    private static final Pattern DDL = words("create|alter|drop|rename|runscript");
    private static final Pattern BEGIN = words("begin|start\\s+transaction|autocommit|xa|chain");
    private static final Pattern END = Pattern.compile("(?i)\\s*(commit|rollback|end)(\\s+(work|transaction))?[\\s;]*");
    private static final Pattern WITHIN_TRANSACTION = Pattern.compile(
            "(?i)\\s*(savepoint|release|rollback|show|notify|set\\s+(local|constraints|search_path))\\b");

    /** H2's way to ask for these. Flyway does on every start. */
    private static final Pattern HARMLESS_CALL =
            Pattern.compile("(?i)call ((schema|database|identity)\\(\\)|next value for [\\w.\"]+)");

    private static final Set<String> QUERIES = Set.of("select", "with", "values", "table");
    private static final Set<String> WRITES = Set.of("insert", "update", "delete", "merge", "replace", "upsert");
    private static final Set<String> SESSION_COMMANDS =
            Set.of(("set reset use show describe desc explain analyze vacuum"
                            + " checkpoint discard deallocate lock unlock listen unlisten notify savepoint release begin start"
                            + " commit rollback")
                    .split(" "));

    private final String sql;
    private final String first;

    Keywords(String sql) {
        this.sql = sql;
        Matcher filler = LEADING_FILLER.matcher(sql);
        int start = 0;
        while (filler.region(start, sql.length()).lookingAt()) {
            start = filler.end();
        }
        Matcher word = WORD.matcher(sql).region(start, sql.length());
        this.first = word.lookingAt() ? word.group().toLowerCase(Locale.ROOT) : "";
    }

    private static Pattern words(String alternatives) {
        return Pattern.compile("(?i)\\b(?:" + alternatives + ")\\b");
    }

    /** Returns whether it begins as a statement that the parser could tell more about. */
    boolean isQueryOrWrite() {
        return QUERIES.contains(first) || WRITES.contains(first);
    }

    /** Returns the most that the statement may do. */
    ParsedSql worstCase(String problem) {
        if (END.matcher(sql).matches()) {
            return ParsedSql.withoutTables(Kind.QUERY, Control.ENDS, Set.of(), null);
        }
        if (HARMLESS_CALL.matcher(sql).matches()) {
            return ParsedSql.withoutTables(Kind.QUERY, Control.NONE, Set.of(), null);
        }
        boolean single = !has(SECOND_STATEMENT);
        if (single && isQueryOrWrite()) {
            return WRITES.contains(first) || has(WRITE)
                    ? ParsedSql.withoutTables(Kind.UNKNOWN_WRITE, Control.NONE, Set.of(), problem)
                    : ParsedSql.withoutTables(Kind.UNKNOWN_QUERY, Control.NONE, calls(), problem);
        }
        boolean ddl = has(DDL) && !(single && first.equals("show"));
        // The body of a routine has BEGIN in it too.
        Control control = has(BEGIN) && !(single && ddl) ? Control.MAY_BEGIN : Control.MAY_COMMIT;
        if (!single || !SESSION_COMMANDS.contains(first) || ddl || has(WRITE)) {
            return ParsedSql.withoutTables(ddl ? Kind.SCHEMA_CHANGE : Kind.UNKNOWN_WRITE, control, Set.of(), problem);
        }
        boolean reads = has(QUERY);
        return ParsedSql.withoutTables(
                reads ? Kind.UNKNOWN_QUERY : Kind.QUERY,
                control == Control.MAY_COMMIT && WITHIN_TRANSACTION.matcher(sql).lookingAt() ? Control.NONE : control,
                calls(),
                reads ? problem : null);
    }

    private boolean has(Pattern pattern) {
        return pattern.matcher(sql).find();
    }

    private Set<String> calls() {
        Set<String> names = new HashSet<>();
        CALL.matcher(sql).results().forEach(call -> names.add(call.group(1).toLowerCase(Locale.ROOT)));
        return names;
    }
}
