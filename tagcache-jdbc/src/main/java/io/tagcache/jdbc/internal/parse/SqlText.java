package io.tagcache.jdbc.internal.parse;

import io.tagcache.jdbc.internal.catalogue.Dialect;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A statement's text, divided into its <em>shape</em> and its values. Statements that differ only in literals, in comments
 * or in the length of a list have one shape: a list of like elements is folded into its first, whose values then stand
 * for those of all.
 */
public final class SqlText {

    private static final int DEEPEST_NESTING = 64;
    private static final int LONGEST_SHOWN = 1000;
    private static final Pattern LEADING_FILLER =
            Pattern.compile("[\\s({]++|--\\s[^\\r\\n]*+|(?s:/\\*(?!M?!)(?:[^*/]++|\\*(?!/)|/(?!\\*))*+\\*/)");
    private static final Pattern CRUDE_TOKEN =
            Pattern.compile("(?U)[\\p{L}_][\\w$]*+([\"`]?\\s*+\\()?|;(?=[\\s;]*+\\S)");

    private final String sql;
    private final List<Token> tokens = new ArrayList<>();

    /** By the position of a value's token. */
    private final List<List<Object>> values = new ArrayList<>();

    private @Nullable String problem;

    /** Reads a text in time linear in its length. It never fails. */
    public SqlText(String sql, Dialect dialect, boolean backslashEscapes) {
        this.sql = sql;
        try {
            fold(Lexer.tokensOf(sql, dialect, backslashEscapes));
        } catch (NotUnderstood e) {
            problem = e.reason();
            tokens.clear();
            values.clear();
        }
    }

    /** Returns why the text could not be split into tokens, in which case it has no shape and no values. */
    public @Nullable String problem() {
        return problem;
    }

    private void fold(List<Token> all) {
        int depth = 0;
        for (int i = 0; i < all.size(); i++) {
            Token token = all.get(i);
            depth += nesting(token);
            if (depth > DEEPEST_NESTING) {
                throw new NotUnderstood("it has more than " + DEEPEST_NESTING + " levels of parentheses");
            }
            Cursor.require(depth >= 0);
            keep(token);
            Token before = i == 0 ? token : all.get(i - 1);
            if (token.isWord("values")
                    || (token.isSymbol("(") && before.isWord("in"))
                    || (token.isSymbol("[") && before.isWord("array"))) {
                i = foldList(all, i + 1) - 1;
            }
        }
        Cursor.require(depth == 0);
    }

    private static int nesting(Token token) {
        char c = token.kind() == Node.Kind.SYMBOL ? token.text().charAt(0) : 0;
        return c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
    }

    private void keep(Token token) {
        tokens.add(token);
        values.add(token.value() == null ? List.of() : List.of(token.value()));
    }

    /** Keeps the first element of a list for all that are like it, and returns the position after them. */
    private int foldList(List<Token> all, int start) {
        int length = elementLength(all, start);
        int count = 1;
        while (length > 0 && repeats(all, start, length, start + count * (length + 1))) {
            count++;
        }
        if (count == 1) {
            return start;
        }
        for (int i = 0; i < length; i++) {
            keep(all.get(start + i));
            if (all.get(start + i).kind() == Node.Kind.VALUE) {
                List<Object> column = new ArrayList<>(count);
                for (int element = 0; element < count; element++) {
                    column.add(Objects.requireNonNull(
                            all.get(start + element * (length + 1) + i).value()));
                }
                values.set(values.size() - 1, column);
            }
        }
        return start + count * (length + 1) - 1;
    }

    /** Returns the length of a value or a row that begins here, or zero. */
    private static int elementLength(List<Token> all, int start) {
        if (start < all.size() && all.get(start).kind() == Node.Kind.VALUE) {
            return 1;
        }
        int depth = 0;
        for (int i = start; i < all.size() && all.get(start).isSymbol("(") && depth < 8; i++) {
            depth += nesting(all.get(i));
            if (all.get(i).isWord("select")) {
                return 0;
            } else if (depth == 0) {
                return i + 1 - start;
            }
        }
        return 0;
    }

    private static boolean repeats(List<Token> all, int start, int length, int other) {
        if (other + length > all.size() || !all.get(other - 1).isSymbol(",")) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if (!all.get(start + i).hasShapeOf(all.get(other + i))) {
                return false;
            }
        }
        // An element that goes on, as in "1, 2 + a", is not like the first.
        Token after = other + length < all.size() ? all.get(other + length) : null;
        return after == null || length > 1 || after.isSymbol(",") || nesting(after) < 0;
    }

    /** Returns a text that is equal for statements of one shape. */
    public String shape() {
        StringBuilder shape = new StringBuilder(Math.min(sql.length(), 2000) + 2 * tokens.size());
        for (Token token : tokens) {
            // The length keeps a name with any characters from reading as several tokens.
            shape.append(token.kind().name())
                    .append((char) Math.min(token.text().length(), Character.MAX_VALUE))
                    .append(token.text());
        }
        return shape.toString();
    }

    /** Returns the statement without its values and comments. */
    public String shown() {
        if (problem != null) {
            return Nodes.at(words(), 0).name() + " …";
        }
        StringBuilder shown = new StringBuilder();
        for (int i = 0; i < tokens.size() && shown.length() < LONGEST_SHOWN; i++) {
            Token token = tokens.get(i);
            if (i > 0 && tokens.get(i - 1).end() < token.start() && nesting(token) >= 0) {
                shown.append(' ');
            }
            boolean secret = token.kind() == Node.Kind.VALUE || token.kind() == Node.Kind.NAME_OR_STRING;
            shown.append(secret ? "?" : sql.substring(token.start(), token.end()));
        }
        return shown.length() < LONGEST_SHOWN ? shown.toString() : shown.substring(0, LONGEST_SHOWN) + "…";
    }

    /** Returns the statement's nodes. */
    public List<Node> nodes() {
        Deque<List<Node>> open = new ArrayDeque<>();
        Deque<Integer> starts = new ArrayDeque<>();
        List<Node> nodes = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (nesting(token) > 0) {
                open.push(nodes);
                starts.push(i);
                nodes = new ArrayList<>();
            } else if (nesting(token) < 0) {
                int start = starts.pop();
                Node group = new Node(Node.Kind.GROUP, tokens.get(start).text(), "", start, i, nodes);
                nodes = open.pop();
                nodes.add(group);
            } else {
                nodes.add(new Node(token.kind(), token.text().toLowerCase(Locale.ROOT), token.text(), i, i, List.of()));
            }
        }
        return nodes;
    }

    /**
     * Returns the words of a text that has a {@linkplain #problem problem}, with its semicolons and an empty group for
     * each call. Words in strings and comments count too, which can only make the verdict on it coarser.
     */
    public List<Node> words() {
        Matcher filler = LEADING_FILLER.matcher(sql);
        int start = 0;
        while (filler.region(start, sql.length()).lookingAt()) {
            start = filler.end();
        }
        List<Node> words = new ArrayList<>();
        if (start < sql.length() && !Character.isLetter(sql.charAt(start))) {
            words.add(Node.NONE);
        }
        Matcher token = CRUDE_TOKEN.matcher(sql).region(start, sql.length());
        while (token.find()) {
            if (words.size() > Lexer.MOST_TOKENS) {
                return List.of(Node.NONE);
            }
            String word = sql.substring(token.start(), token.group(1) == null ? token.end() : token.start(1));
            words.add(new Node(
                    word.equals(";") ? Node.Kind.SYMBOL : Node.Kind.WORD,
                    word.toLowerCase(Locale.ROOT),
                    word,
                    -1,
                    -1,
                    List.of()));
            if (token.group(1) != null) {
                words.add(new Node(Node.Kind.GROUP, "(", "", -1, -1, List.of()));
            }
        }
        return words;
    }

    /** Returns what a value's node stands for: one value, or one for each element of a folded list. */
    public List<Object> valuesAt(Node value) {
        return values.get(value.first());
    }

    /** Returns a run of nodes as it is written in this text. */
    public String textOf(List<Node> nodes) {
        return sql.substring(
                tokens.get(nodes.get(0).first()).start(),
                tokens.get(nodes.get(nodes.size() - 1).last()).end());
    }

    /** Returns the indexes of the JDBC parameters in a run of nodes. */
    public IntStream parametersIn(List<Node> nodes) {
        Token last = tokens.get(nodes.get(nodes.size() - 1).last());
        int through = last.parameters() + (last.value() instanceof Value.Parameter ? 1 : 0);
        return IntStream.rangeClosed(tokens.get(nodes.get(0).first()).parameters() + 1, through);
    }

    /** Returns about how many bytes this object takes. */
    public int weight() {
        return 2 * sql.length()
                + 100 * tokens.size()
                + 24 * values.stream().mapToInt(List::size).sum();
    }
}
