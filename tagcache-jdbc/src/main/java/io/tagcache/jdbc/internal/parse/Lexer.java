package io.tagcache.jdbc.internal.parse;

import io.tagcache.jdbc.internal.catalogue.Dialect;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits a statement into tokens, as one family of databases does. It refuses text that they may read in two ways. */
final class Lexer {

    static final int MOST_TOKENS = 400_000;

    private static final List<String> LONG_SYMBOLS =
            List.of("<=>", "->>", "::", ":=", "<=", ">=", "<>", "!=", "||", "&&", "->", "=>", "@@");

    /** PostgreSQL reads the clock when it takes one of these strings for a time. */
    private static final Pattern CLOCK_STRING =
            Pattern.compile("(?i)\\s*(now|today|tomorrow|yesterday)(\\s[\\d\\s:]*)?");

    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$([\\p{L}_][\\p{L}\\d_]*+)?\\$");
    private static final int MOST_LONG_DIGITS = 18;

    private final String sql;
    private final Dialect dialect;
    private final boolean backslashEscapes;
    private final List<Token> tokens = new ArrayList<>();
    private int at;
    private int parameters;

    private Lexer(String sql, Dialect dialect, boolean backslashEscapes) {
        this.sql = sql;
        this.dialect = dialect;
        this.backslashEscapes = backslashEscapes;
    }

    static List<Token> tokensOf(String sql, Dialect dialect, boolean backslashEscapes) {
        boolean modeIsCertain = !backslashEscapes && (dialect == Dialect.POSTGRESQL || dialect == Dialect.H2);
        if (modeIsCertain || !(sql.contains("\\'") || sql.contains("\\\""))) {
            return new Lexer(sql, dialect, backslashEscapes).run();
        }
        // A session can change what a backslash means, so only a text that is valid in one way is understood.
        List<Token> escaped = attempt(new Lexer(sql, dialect, true));
        List<Token> plain = attempt(new Lexer(sql, dialect, false));
        if (escaped != null && (plain == null || plain.equals(escaped))) {
            return escaped;
        } else if (escaped == null && plain != null) {
            return plain;
        }
        throw new NotUnderstood("a backslash in it can be read in two ways");
    }

    private static @Nullable List<Token> attempt(Lexer lexer) {
        try {
            return lexer.run();
        } catch (NotUnderstood invalid) {
            return null;
        }
    }

    private List<Token> run() {
        while (at < sql.length()) {
            char c = sql.charAt(at);
            if (c <= ' ') {
                at++;
            } else if (isDigit(c) || (c == '.' && isDigit(peek(1)) && !followsName())) {
                number();
            } else if (c == '\'') {
                string(at, backslashEscapes, true);
            } else if (c == '"' || c == '`') {
                quotedName(c);
            } else if (c == '?') {
                questionMark();
            } else if (c == '$' && dialect != Dialect.MYSQL) {
                dollar();
            } else if (isLetter(c)) {
                word();
            } else if (!skipComment(c)) {
                symbol(c);
            }
        }
        return tokens;
    }

    private char peek(int ahead) {
        return at + ahead < sql.length() ? sql.charAt(at + ahead) : 0;
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private static boolean isLetter(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c > 127;
    }

    private boolean followsName() {
        return dialect == Dialect.MYSQL && at > 0 && (isLetter(sql.charAt(at - 1)) || sql.charAt(at - 1) == '`');
    }

    private void add(Node.Kind kind, String text, int start, @Nullable Object value) {
        if (tokens.size() == MOST_TOKENS) {
            throw new NotUnderstood("it has more than " + MOST_TOKENS + " tokens");
        }
        tokens.add(new Token(kind, text, start, at, parameters, value));
    }

    private void value(int start, Object value) {
        add(Node.Kind.VALUE, "?", start, value);
    }

    private boolean skipComment(char c) {
        boolean dashes = c == '-' && peek(1) == '-';
        boolean slashes = c == '/' && peek(1) == '/';
        if (dialect == Dialect.OTHER && (c == '#' || slashes || (dashes && peek(2) > ' '))) {
            throw NotUnderstood.syntax();
        } else if (dialect == Dialect.MYSQL
                ? c == '#' || (dashes && peek(2) <= ' ')
                : dashes || (slashes && dialect == Dialect.H2)) {
            while (at < sql.length() && peek(0) != '\n' && (peek(0) != '\r' || dialect == Dialect.MYSQL)) {
                at++;
            }
            return true;
        } else if (c == '/' && peek(1) == '*') {
            skipBlockComment();
            return true;
        }
        return false;
    }

    private void skipBlockComment() {
        boolean nests = dialect == Dialect.POSTGRESQL || dialect == Dialect.H2;
        if (!nests && (peek(2) == '!' || (peek(2) == 'M' && peek(3) == '!'))) {
            throw new NotUnderstood("it has a comment that the database runs");
        }
        at += 2;
        for (int depth = 1; depth > 0; at++) {
            boolean opens = peek(0) == '/' && peek(1) == '*' && dialect != Dialect.MYSQL;
            if (at >= sql.length() || (opens && !nests)) {
                throw NotUnderstood.syntax();
            } else if (opens || (peek(0) == '*' && peek(1) == '/')) {
                depth += opens ? 1 : -1;
                at++;
            }
        }
    }

    private void number() {
        int start = at;
        skipDigits();
        int digits = at - start;
        if (peek(0) == '.' && peek(1) != '.') {
            at++;
            skipDigits();
        }
        if ((peek(0) == 'e' || peek(0) == 'E')
                && (isDigit(peek(1)) || ("+-".indexOf(peek(1)) >= 0 && isDigit(peek(2))))) {
            at += 2;
            skipDigits();
        }
        if (digits == 1 && sql.startsWith("0x", start)) {
            do {
                at++;
            } while (Character.digit(peek(0), 16) >= 0);
        }
        if (isLetter(peek(0))) {
            // MySQL takes this for a name, and PostgreSQL for a number and a word.
            throw NotUnderstood.syntax();
        }
        boolean plain = at - start == digits && digits <= MOST_LONG_DIGITS;
        boolean large = at - start == digits && digits <= 2 * MOST_LONG_DIGITS;
        value(
                start,
                plain
                        ? Long.valueOf(sql.substring(start, at))
                        : large ? new BigInteger(sql.substring(start, at)) : Value.Special.UNCERTAIN);
    }

    private void skipDigits() {
        while (isDigit(peek(0))) {
            at++;
        }
    }

    /** Moves past the quoted text that begins here, and returns what is between its quotes. */
    private String quoted(char quote, boolean escapes) {
        int from = ++at;
        while (peek(0) != quote || peek(1) == quote) {
            if (at >= sql.length()) {
                throw NotUnderstood.syntax();
            }
            at += peek(0) == quote || (escapes && peek(0) == '\\') ? 2 : 1;
        }
        String text = sql.substring(from, at++);
        return text.indexOf(quote) < 0 ? text : text.replace("" + quote + quote, "" + quote);
    }

    private void string(int start, boolean escapes, boolean plain) {
        String text = quoted('\'', escapes);
        if (dialect == Dialect.POSTGRESQL
                && text.length() < 30
                && CLOCK_STRING.matcher(text).matches()) {
            add(Node.Kind.WORD, "current_timestamp", start, null);
        } else {
            boolean mayEscape = escapes || dialect == Dialect.MYSQL;
            value(start, plain && !(mayEscape && text.indexOf('\\') >= 0) ? text : Value.Special.UNCERTAIN);
        }
    }

    private void quotedName(char quote) {
        int start = at;
        if (quote == '`' && dialect == Dialect.POSTGRESQL) {
            throw NotUnderstood.syntax();
        }
        boolean mayBeString = quote == '"' && (dialect == Dialect.MYSQL || dialect == Dialect.OTHER);
        String name = quoted(quote, mayBeString && backslashEscapes);
        add(mayBeString ? Node.Kind.NAME_OR_STRING : Node.Kind.NAME, name, start, null);
    }

    private void questionMark() {
        int start = at++;
        if (peek(0) == '?' && dialect == Dialect.POSTGRESQL) {
            at++;
            add(Node.Kind.SYMBOL, "??", start, null);
        } else if (isDigit(peek(0))) {
            throw NotUnderstood.syntax();
        } else {
            value(start, new Value.Parameter(parameters + 1));
            parameters++;
        }
    }

    private void dollar() {
        int start = at;
        Matcher opening = DOLLAR_QUOTE.matcher(sql).region(at, sql.length());
        int closing = opening.lookingAt() ? sql.indexOf(opening.group(), opening.end()) : -1;
        if (closing >= 0 && dialect != Dialect.OTHER) {
            at = closing + opening.group().length();
        } else if (isDigit(peek(1)) && dialect == Dialect.POSTGRESQL) {
            at++;
            skipDigits();
        } else {
            throw NotUnderstood.syntax();
        }
        value(start, Value.Special.UNCERTAIN);
    }

    private void word() {
        int start = at;
        while (isLetter(peek(0)) || isDigit(peek(0))) {
            at++;
        }
        String word = sql.substring(start, at);
        char prefix = word.length() == 1 ? Character.toLowerCase(word.charAt(0)) : 0;
        boolean qualified = (peek(0) == '.' && !isDigit(peek(1)))
                || (!tokens.isEmpty() && tokens.get(tokens.size() - 1).isSymbol("."));
        if ((prefix == 'u' && peek(0) == '&') || (peek(0) == '\'' && (prefix == 'q' || word.equalsIgnoreCase("nq")))) {
            throw NotUnderstood.syntax();
        } else if (peek(0) == '\'' && prefix != 0 && "enxb".indexOf(prefix) >= 0) {
            string(start, backslashEscapes || (prefix == 'e' && dialect == Dialect.POSTGRESQL), false);
        } else if (qualified) {
            add(Node.Kind.NAME, word, start, null);
        } else if (word.equalsIgnoreCase("null")) {
            value(start, Value.Special.NULL);
        } else if (word.equalsIgnoreCase("true") || word.equalsIgnoreCase("false")) {
            value(start, Boolean.valueOf(word));
        } else {
            add(Node.Kind.WORD, word, start, null);
        }
    }

    private void symbol(char c) {
        if (c == '\\') {
            throw NotUnderstood.syntax();
        }
        int start = at;
        String symbol = String.valueOf(c);
        if (c != ',' && c != '.' && c != '(' && c != ')') {
            symbol = LONG_SYMBOLS.stream()
                    .filter(each -> sql.startsWith(each, start))
                    .findFirst()
                    .orElse(symbol);
        }
        at += symbol.length();
        add(Node.Kind.SYMBOL, symbol, start, null);
    }
}
