package io.tagcache.jdbc.internal.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the clauses of a query. It is strict where a mistake could hide a table or cut a condition short. */
public final class QueryParser {

    static final Set<String> AFTER_QUERY = Nodes.words("union intersect except minus order limit offset fetch for");

    /** No column can have one of these names without quotes. */
    private static final Set<String> RESERVED_CLAUSES = Nodes.words("select from where having union into");

    private static final Set<String> OTHER_CLAUSES =
            Nodes.words("intersect except minus window qualify limit offset fetch for lock returning");

    /** After one of these an expression goes on, so the next word is no clause. */
    private static final Set<String> BEFORE_OPERAND = Nodes.words("""
            and or not xor between like ilike rlike regexp when then else case is in by on select distinct where having
            as div mod binary interval escape set collate""");

    private static final Set<String> SET_OPERATORS = Nodes.words("union intersect except minus");
    private static final Set<String> LIMITS = Nodes.words("limit offset fetch");
    private static final Set<String> CONNECTIVES = Nodes.words("and or xor || && =");
    private static final Set<String> HINTS = Nodes.words("""
            all high_priority straight_join sql_small_result sql_big_result sql_buffer_result sql_cache sql_no_cache""");

    private QueryParser() {}

    /**
     * Parses a query.
     *
     * @throws NotUnderstood if the nodes are not surely a query that changes nothing
     */
    public static Select parse(List<Node> nodes) {
        Cursor cursor = new Cursor(nodes);
        List<Map.Entry<String, List<Node>>> with = with(cursor);
        List<Node> body = cursor.rest();
        List<List<Node>> branches = branches(body);
        Select select = branches.size() == 1 ? block(new Cursor(body)) : union(branches);
        select.with.addAll(with);
        // A limit counts even where it was taken for a column.
        select.limit |= body.stream().anyMatch(node -> node.isAny(LIMITS));
        select.offset |= Nodes.indexOf(body, "offset") >= 0;
        return select;
    }

    /** Reads a {@code WITH} clause, if one is next. */
    static List<Map.Entry<String, List<Node>>> with(Cursor cursor) {
        List<Map.Entry<String, List<Node>>> with = new ArrayList<>();
        if (cursor.take("with")) {
            cursor.take("recursive");
            do {
                String name = cursor.name().name();
                if (cursor.peek().isParentheses()) {
                    cursor.next();
                }
                cursor.expect("as");
                cursor.take("not");
                cursor.take("materialized");
                with.add(Map.entry(name, cursor.parentheses()));
            } while (cursor.take(","));
        }
        return with;
    }

    static boolean atClause(Cursor cursor) {
        Node word = cursor.peek();
        Node before = cursor.peek(-1);
        if (word.is("group") || word.is("order")) {
            return cursor.peek(1).is("by");
        } else if (word.isAny(RESERVED_CLAUSES)) {
            boolean comparison = before.is("distinct")
                    && (cursor.peek(-2).is("is") || cursor.peek(-2).is("not"));
            return !before.is("as") && !comparison;
        }
        return word.isAny(OTHER_CLAUSES)
                && endsOperand(before)
                && !(before.is("value") && cursor.peek(-2).is("next"));
    }

    static boolean endsOperand(Node node) {
        return node.kind() != Node.Kind.SYMBOL && !node.isAny(BEFORE_OPERAND);
    }

    private static List<List<Node>> branches(List<Node> nodes) {
        List<List<Node>> branches = new ArrayList<>();
        Cursor cursor = new Cursor(nodes);
        while (true) {
            branches.add(cursor.until(at -> at.peek().isAny(SET_OPERATORS) && atClause(at)));
            if (cursor.atEnd()) {
                return branches;
            }
            cursor.next();
            if (!cursor.take("all")) {
                cursor.take("distinct");
            }
        }
    }

    /** The order and limit of a union are read as its last branch's, which only makes more of that branch count. */
    private static Select union(List<List<Node>> branches) {
        Select union = new Select();
        union.irregular = true;
        branches.forEach(branch -> union.sources.add(derived(branch)));
        return union;
    }

    private static Select.Source derived(List<Node> query) {
        Cursor.require(!query.isEmpty());
        Select.Source source = new Select.Source();
        source.query = query;
        return source;
    }

    private static Select block(Cursor cursor) {
        Select select = new Select();
        if (cursor.take("select")) {
            selectList(cursor, select);
            if (cursor.take("from")) {
                select.sources.addAll(SourceParser.parse(cursor.until(QueryParser::atClause)));
            }
        } else if (cursor.take("table")) {
            select.items.add(List.of(new Node(Node.Kind.SYMBOL, "*", "*", -1, -1, List.of())));
            select.sources.addAll(SourceParser.parse(cursor.until(QueryParser::atClause)));
        } else if (cursor.take("values")) {
            select.irregular = true;
            select.others.add(cursor.until(QueryParser::atClause));
        } else {
            select.irregular = true;
            select.sources.add(derived(cursor.parentheses()));
        }
        select.where = clause(cursor, "where");
        select.groupBy = clause(cursor, "group", "by");
        for (String word : List.of("having", "window", "qualify")) {
            List<Node> clause = clause(cursor, word);
            select.irregular |= !clause.isEmpty();
            select.others.add(clause);
        }
        select.orderBy = clause(cursor, "order", "by");
        tail(cursor.rest(), select);
        return select;
    }

    static List<Node> clause(Cursor cursor, String... words) {
        return cursor.take(words) ? cursor.until(QueryParser::atClause) : List.of();
    }

    private static void selectList(Cursor cursor, Select select) {
        while (true) {
            if (cursor.take("distinct", "on")) {
                select.irregular = true;

                select.others.add(cursor.parentheses());
            } else if (cursor.take("distinct") || cursor.take("distinctrow")) {
                select.distinct = true;
            } else if (cursor.peek().isAny(HINTS)) {
                cursor.next();
            } else {
                break;
            }
        }
        Cursor.require(!(cursor.peek().is("top")
                && !cursor.peek(1).is(",")
                && !cursor.peek(1).is("from")));
        select.items.addAll(Nodes.split(cursor.until(QueryParser::atClause), ","));
    }

    /** Reads the limits and locks, which may come in any order. */
    private static void tail(List<Node> tail, Select select) {
        Node first = Nodes.at(tail, 0);
        Cursor.require(tail.isEmpty() || first.isAny(LIMITS) || first.is("for") || first.is("lock"));
        for (int i = 0; i < tail.size(); i++) {
            Node node = tail.get(i);
            Node next = Nodes.at(tail, i + 1);
            Cursor.require(!node.isAny(CONNECTIVES) && !node.isAny(RESERVED_CLAUSES) && !node.is("procedure"));

            select.offset |= node.is(",");
            select.irregular |= node.is("percent") || node.is("ties") || node.is("examined");
            if (node.is("for") || node.is("lock")) {
                Cursor.require(next.isAny(Set.of("update", "share", "no", "key", "in", "read")));
                select.locks |= !next.is("read");
            } else if (node.kind() == Node.Kind.GROUP) {
                select.others.add(tail.subList(
                        node.isParentheses() && Nodes.at(tail, i - 1).isName() ? i - 1 : i, i + 1));
            }
        }
    }
}
