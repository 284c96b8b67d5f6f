package io.tagcache.jdbc.internal.sql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.Token;

/** The parser's tokens of one statement. They answer the questions that concern all of it, wherever in its tree. */
final class Tokens {

    /** Comments that some database reads as code, or ends elsewhere than the parser does. */
    private static final Pattern DOUBTFUL_COMMENT = Pattern.compile("(?s)//.*|--[^\\s-].*|/\\*(M?!|.*/\\*).*");

    private static final Set<String> WRITES = Set.of("insert", "update", "delete", "merge");
    /** MySQL reads {@code ||} as OR. */
    private static final Set<String> ALTERNATIVES = Set.of("or", "xor", "||", ":=");

    private static final Set<String> NO_AGGREGATES = Set.of(("select from join where and or not in on using as exists"
                    + " when then else by cast coalesce nullif upper lower concat trim length substring abs round , ( ="
                    + " < > <= >= <> != + - * / ||")
            .split(" "));

    private final List<String> words = new ArrayList<>();
    private final IdentityHashMap<Token, Integer> positions = new IdentityHashMap<>();
    private final List<Group> groups = new ArrayList<>();
    private final List<Integer> parametersBefore = new ArrayList<>();
    private boolean doubtful;

    /** Takes the token that was the parser's current one before it began. */
    Tokens(Token start) {
        Deque<Group> open = new ArrayDeque<>(List.of(new Group(List.of())));
        int parameters = 0;
        for (Token token = start.next; token != null; token = token.next) {
            for (Token comment = token.specialToken; comment != null; comment = comment.specialToken) {
                doubtful |= DOUBTFUL_COMMENT.matcher(comment.image).matches();
            }
            if (token.kind == CCJSqlParserConstants.EOF) {
                break;
            }
            String word = token.image.toLowerCase(Locale.ROOT);
            doubtful |= isDoubtful(word);
            if (word.equals("(")) {
                open.push(new Group(List.copyOf(open)));
            } else if (word.equals(")") && open.size() > 1) {
                open.pop();
            } else if (word.equals("where")) {
                open.push(new Group(open.pop().enclosing));
            } else if (ALTERNATIVES.contains(word)) {
                open.getFirst().hasAlternatives = true;
            }
            positions.put(token, words.size());
            words.add(word);
            parametersBefore.add(parameters);
            parameters += word.equals("?") ? 1 : 0;
            groups.add(open.getFirst());
        }
    }

    /** Databases differ on these, or the parser takes {@code (TABLE t)} for a column. */
    private boolean isDoubtful(String word) {
        boolean escapesQuote = word.contains("\\'") || word.contains("\\\"");
        return (escapesQuote && !(word.length() <= 4 && at(words.size() - 1).equals("escape")))
                || (word.startsWith("#") && !word.startsWith("#>"))
                || word.startsWith("$")
                || (word.startsWith("?")
                        && (word.length() > 1 || at(words.size() - 1).equals("?")))
                || (word.equals("table") && !at(words.size() - 1).equals("."));
    }

    /** Returns whether a database may read the text differently from the parser. */
    boolean areDoubtful() {
        return doubtful;
    }

    boolean contain(String word) {
        return words.contains(word);
    }

    String before(Token token) {
        return at(positionOf(token) - 1);
    }

    String after(Token token) {
        return at(positionOf(token) + 1);
    }

    private int positionOf(Token token) {
        return positions.getOrDefault(token, -2);
    }

    private String at(int position) {
        return position >= 0 && position < words.size() ? words.get(position) : "";
    }

    /** Returns whether an OR stands beside the token, or beside a parenthesis around it. */
    boolean isAmongAlternatives(Token token) {
        Group group = groups.get(positionOf(token));
        return group.hasAlternatives || group.enclosing.stream().anyMatch(outer -> outer.hasAlternatives);
    }

    /** Returns the index that the driver gives to the first parameter at or after the token. */
    int parameterAt(Token token) {
        return parametersBefore.get(positionOf(token)) + 1;
    }

    /** Counts the words that begin a write, wherever they stand. {@code FOR UPDATE} only locks. */
    int writes() {
        int count = 0;
        for (int i = 0; i < words.size(); i++) {
            boolean locks = at(i - 1).equals("for")
                    || (at(i - 1).equals("key") && at(i - 2).equals("no"));
            if (WRITES.contains(at(i)) && !locks && !at(i - 1).equals(".")) {
                count++;
            }
        }
        return count;
    }

    Set<String> calls() {
        Set<String> names = new HashSet<>();
        for (int i = 0; i < words.size(); i++) {
            if (at(i + 1).equals("(") && !at(i - 1).equals("into")) {
                names.add(nameOf(at(i)));
            }
        }
        return names;
    }

    boolean mayAggregate() {
        return !NO_AGGREGATES.containsAll(calls())
                || words.stream().anyMatch(word -> word.startsWith("group") && !word.contains("_"))
                || contain("having");
    }

    /** Returns an identifier without its quotes, in lower case. */
    static String nameOf(String identifier) {
        boolean quoted = identifier.length() > 2 && "\"`[".indexOf(identifier.charAt(0)) >= 0;
        return (quoted ? identifier.substring(1, identifier.length() - 1) : identifier).toLowerCase(Locale.ROOT);
    }

    /** The tokens between a pair of parentheses, or from a WHERE to the end of those. */
    private static final class Group {

        final List<Group> enclosing;
        boolean hasAlternatives;

        Group(List<Group> enclosing) {
            this.enclosing = enclosing;
        }
    }
}
