package io.tagcache.jdbc.internal.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** A position in a run of nodes. */
public final class Cursor {

    private final List<Node> nodes;
    private int at;

    public Cursor(List<Node> nodes) {
        this.nodes = nodes;
    }

    public boolean atEnd() {
        return at >= nodes.size();
    }

    public Node peek() {
        return peek(0);
    }

    public Node peek(int ahead) {
        return Nodes.at(nodes, at + ahead);
    }

    public Node next() {
        if (atEnd()) {
            throw NotUnderstood.syntax();
        }
        return nodes.get(at++);
    }

    /** Moves past these keywords or symbols, if they are next. */
    public boolean take(String... texts) {
        for (int i = 0; i < texts.length; i++) {
            if (!peek(i).is(texts[i])) {
                return false;
            }
        }
        at += texts.length;
        return true;
    }

    public void expect(String... texts) {
        require(take(texts));
    }

    public static void require(boolean understood) {
        if (!understood) {
            throw NotUnderstood.syntax();
        }
    }

    public Node name() {
        require(peek().isName());
        return next();
    }

    /** Reads the parts of a name with dots. */
    public List<Node> dottedName() {
        List<Node> parts = new ArrayList<>(2);
        do {
            parts.add(name());
        } while (take("."));
        return parts;
    }

    /** Reads a pair of parentheses, and returns what is in them. */
    public List<Node> parentheses() {
        require(peek().isParentheses());
        return next().children();
    }

    /** Reads up to the first position that passes a test, or to the end. */
    public List<Node> until(Predicate<Cursor> stop) {
        int start = at;
        while (!atEnd() && !stop.test(this)) {
            at++;
        }
        return nodes.subList(start, at);
    }

    public List<Node> rest() {
        return until(cursor -> false);
    }
}
