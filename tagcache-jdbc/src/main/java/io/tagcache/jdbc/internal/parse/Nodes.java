package io.tagcache.jdbc.internal.parse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Functions on runs of nodes. */
public final class Nodes {

    private Nodes() {}

    /** Returns the words of a text that has spaces between them. */
    public static Set<String> words(String text) {
        return Set.copyOf(Arrays.asList(text.strip().split("\\s+")));
    }

    /** Returns the node at a position, or {@link Node#NONE}. */
    public static Node at(List<Node> nodes, int position) {
        return position >= 0 && position < nodes.size() ? nodes.get(position) : Node.NONE;
    }

    public static List<Node> from(List<Node> nodes, int position) {
        return nodes.subList(Math.min(position, nodes.size()), nodes.size());
    }

    /** Returns the position of the first such keyword or symbol outside brackets, or -1. */
    public static int indexOf(List<Node> nodes, String text) {
        for (int i = 0; i < nodes.size(); i++) {
            if (nodes.get(i).is(text)) {
                return i;
            }
        }
        return -1;
    }

    /** Returns whether any node passes a test, inside brackets too. */
    public static boolean anywhere(List<Node> nodes, Predicate<Node> test) {
        return nodes.stream().anyMatch(node -> test.test(node) || anywhere(node.children(), test));
    }

    /** Returns the runs between a separator, without empty ones. */
    public static List<List<Node>> split(List<Node> nodes, String separator) {
        List<List<Node>> parts = new ArrayList<>();
        int start = 0;
        for (int i = 0; i <= nodes.size(); i++) {
            if (i == nodes.size() || nodes.get(i).is(separator)) {
                if (i > start) {
                    parts.add(nodes.subList(start, i));
                }
                start = i + 1;
            }
        }
        return parts;
    }

    /** Returns whether the nodes in a pair of parentheses are a query. */
    public static boolean isQuery(List<Node> nodes) {
        Node first = at(nodes, 0);
        return first.is("with")
                || (first.is("values") && nodes.size() > 1)
                || indexOf(nodes, "select") >= 0
                || indexOf(nodes, "table") >= 0
                || (first.isParentheses()
                        && isQuery(first.children())
                        && at(nodes, 1).isAny(QueryParser.AFTER_QUERY));
    }

    /** Returns an expression without the parentheses around all of it. */
    public static List<Node> bare(List<Node> nodes) {
        return nodes.size() == 1
                        && nodes.get(0).isParentheses()
                        && !isQuery(nodes.get(0).children())
                ? bare(nodes.get(0).children())
                : nodes;
    }
}
