package io.tagcache.jdbc.internal.sql;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.statement.Statements;
import org.jspecify.annotations.Nullable;

/** Parses statements with JSqlParser, on the calling thread and within limits. It never fails. */
public final class SqlParser {

    public static final int MOST_CHARACTERS = 50_000;
    private static final int DEEPEST_NESTING = 32;
    private static final long LONGEST_PARSE_MILLIS = 500;

    /** The parser takes two empty lines for the end of a statement. */
    private static final Pattern EMPTY_LINES = Pattern.compile("[\\r\\n]\\s*+");

    static {
        // Loading the parser's classes must not count toward a statement's time.
        attempt(parser("select a, f(b) from t join u on c = 1 where d in (?) order by e", false));
    }

    private SqlParser() {}

    public static ParsedSql parse(String sql) {
        Keywords keywords = new Keywords(sql);
        if (!keywords.isQueryOrWrite()) {
            return keywords.worstCase("it is no query, insert, update, delete or merge");
        } else if (sql.length() > MOST_CHARACTERS) {
            return keywords.worstCase("it has more than " + MOST_CHARACTERS + " characters");
        } else if (CCJSqlParserUtil.getNestingDepth(sql) > DEEPEST_NESTING) {
            return keywords.worstCase("it has more than " + DEEPEST_NESTING + " levels of parentheses");
        }
        String text = EMPTY_LINES.matcher(sql).replaceAll("\n");
        CompletableFuture<Boolean> timedOut =
                new CompletableFuture<Boolean>().completeOnTimeout(true, LONGEST_PARSE_MILLIS, TimeUnit.MILLISECONDS);
        ParsedSql parsed = attempt(within(timedOut, parser(text, false)));
        if (parsed == null && !timedOut.isDone()) {
            parsed = attempt(within(timedOut, parser(text, true)));
        }
        if (!timedOut.complete(false)) {
            return keywords.worstCase("it took more than " + LONGEST_PARSE_MILLIS + " ms to parse");
        }
        return parsed != null ? parsed : keywords.worstCase("its syntax is not understood");
    }

    /** Complex parsing understands more, and can take exponential time. */
    private static CCJSqlParser parser(String sql, boolean complex) {
        return new CCJSqlParser(new StringProvider(sql)).withAllowComplexParsing(complex);
    }

    private static CCJSqlParser within(CompletableFuture<Boolean> timedOut, CCJSqlParser parser) {
        timedOut.thenAccept(late -> parser.interrupted = late);
        return parser;
    }

    private static @Nullable ParsedSql attempt(CCJSqlParser parser) {
        try {
            Token start = parser.token;
            Statements statements = parser.Statements();
            Tokens tokens = new Tokens(start);
            return statements.size() != 1 || tokens.areDoubtful()
                    ? null
                    : new StatementReader(parser.getASTRoot(), tokens).read(statements.get(0));
        } catch (ParseException | RuntimeException | StackOverflowError notUnderstood) {
            return null;
        }
    }
}
