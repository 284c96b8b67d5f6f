package io.tagcache.jdbc.internal.parse;

import io.tagcache.jdbc.internal.catalogue.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the parts of a condition that every row must meet, and the equalities among them. */
public final class Conditions {

    private static final Set<String> ALTERNATIVES = Nodes.words("or xor :=");
    private static final Set<String> INSIDE_CASE = Nodes.words("when then else end");

    /** Casts that keep a value as it is, or fail. jOOQ writes them. */
    private static final Set<String> HARMLESS_CASTS = Nodes.words("int integer int4 int8 bigint uuid");

    /** These are functions, though a table has a column of that name. */
    private static final Pattern NO_COLUMN = Pattern.compile(
            "user|default|unknown|rownum|sysdate|systimestamp|today|(current|session|system|utc)_(user|role|schema|catalog|path|date|time|timestamp)|localtime(stamp)?");

    private Conditions() {}

    /**
     * An equality between columns and a list of alternatives, as {@code a = ?} and {@code (a, b) in ((?, ?))} are.
     *
     * @param columns the parts of each column's name
     * @param rows for each alternative, a value's node for each column
     * @param array whether the one value is an array of the alternatives
     */
    public record Among(List<List<Node>> columns, List<List<Node>> rows, boolean array) {}

    /** Returns the conjuncts of a condition. One that has alternatives is its own only conjunct. */
    public static List<List<Node>> conjuncts(List<Node> condition, Dialect dialect) {
        List<Node> nodes = Nodes.bare(condition);
        List<List<Node>> parts = new ArrayList<>();
        int start = 0;
        int cases = 0;
        int betweens = 0;
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            if (node.is("case") || cases > 0) {
                cases += node.is("case") ? 1 : node.is("end") ? -1 : 0;
            } else if (node.isAny(ALTERNATIVES)
                    || node.isAny(INSIDE_CASE)
                    || (node.is("||") && dialect == Dialect.MYSQL)) {
                return List.of(nodes);
            } else if (node.is("between")) {
                betweens++;
            } else if (node.is("and") && betweens > 0) {
                betweens--;
            } else if (node.is("and")) {
                parts.add(nodes.subList(start, i));
                start = i + 1;
            }
        }
        if (parts.isEmpty()) {
            return nodes.isEmpty() ? List.of() : List.of(nodes);
        }
        parts.add(Nodes.from(nodes, start));
        return parts.stream().flatMap(part -> conjuncts(part, dialect).stream()).toList();
    }

    /** Returns the parts of a column's name, or none if the expression is anything else. */
    public static List<Node> column(List<Node> expression) {
        List<Node> nodes = Nodes.bare(expression);
        List<Node> parts = new ArrayList<>(2);
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            boolean name = node.kind() == Node.Kind.NAME
                    || (node.kind() == Node.Kind.NAME_OR_STRING && nodes.size() > 1)
                    || (node.kind() == Node.Kind.WORD
                            && !NO_COLUMN.matcher(node.name()).matches());
            if (i % 2 == 0 ? !name : !node.is(".") || i == nodes.size() - 1) {
                return List.of();
            } else if (i % 2 == 0) {
                parts.add(node);
            }
        }
        return parts;
    }

    /** Returns the node of an expression that is one value, or null. */
    public static @Nullable Node value(List<Node> expression) {
        List<Node> nodes = Nodes.bare(expression);
        if (nodes.size() == 2 && nodes.get(0).is("cast") && nodes.get(1).isParentheses()) {
            List<Node> cast = nodes.get(1).children();
            return cast.size() == 3 && cast.get(1).is("as") ? cast(cast) : null;
        } else if (nodes.size() == 3 && nodes.get(1).is("::")) {
            return cast(nodes);
        }
        return nodes.size() == 1 && nodes.get(0).isValue() ? nodes.get(0) : null;
    }

    /** The value is renamed, since what a cast makes of a string is not equal to that string in a column of text. */
    private static @Nullable Node cast(List<Node> cast) {
        Node value = cast.get(0);
        return value.isValue() && cast.get(2).isAny(HARMLESS_CASTS)
                ? new Node(Node.Kind.VALUE, "cast", "", value.first(), value.last(), List.of())
                : null;
    }

    /** Returns whether a node that {@link #value} gave is cast to a number or a UUID. */
    public static boolean isCast(Node value) {
        return value.name().equals("cast");
    }

    /** Returns the two sides of a conjunct that is an equality, or none. */
    public static List<List<Node>> sides(List<Node> conjunct) {
        int equals = Nodes.indexOf(conjunct, "=");
        return equals < 0 ? List.of() : List.of(conjunct.subList(0, equals), Nodes.from(conjunct, equals + 1));
    }

    /** Returns what a conjunct says, if it limits columns to values. */
    public static @Nullable Among among(List<Node> conjunct) {
        int in = Nodes.indexOf(conjunct, "in");
        if (in > 0 && in == conjunct.size() - 2 && conjunct.get(in + 1).isParentheses()) {
            return among(
                    conjunct.subList(0, in), Nodes.split(conjunct.get(in + 1).children(), ","), false);
        }
        List<List<Node>> sides = sides(conjunct);
        if (sides.isEmpty()) {
            return null;
        }
        List<Node> right = sides.get(1);
        if (right.size() == 2 && right.get(0).is("any") && right.get(1).isParentheses()) {
            List<Node> array = right.get(1).children();
            return array.size() == 2
                            && array.get(0).is("array")
                            && array.get(1).name().equals("[")
                    ? among(sides.get(0), Nodes.split(array.get(1).children(), ","), false)
                    : among(sides.get(0), List.of(array), true);
        }
        Among among = among(sides.get(0), List.of(right), false);
        return among != null ? among : among(right, List.of(sides.get(0)), false);
    }

    private static @Nullable Among among(List<Node> subject, List<List<Node>> alternatives, boolean array) {
        List<List<Node>> columns =
                tuple(subject).stream().map(Conditions::column).toList();
        List<List<Node>> rows = new ArrayList<>();
        for (List<Node> alternative : alternatives) {
            List<Node> row = new ArrayList<>();
            for (List<Node> element : tuple(alternative)) {
                Node value = value(element);
                if (value == null) {
                    return null;
                }
                row.add(value);
            }
            if (row.size() != columns.size()) {
                return null;
            }
            rows.add(row);
        }
        return columns.isEmpty() || columns.contains(List.<Node>of()) || rows.isEmpty()
                ? null
                : new Among(columns, rows, array);
    }

    private static List<List<Node>> tuple(List<Node> expression) {
        return Nodes.split(Nodes.bare(expression), ",");
    }
}
