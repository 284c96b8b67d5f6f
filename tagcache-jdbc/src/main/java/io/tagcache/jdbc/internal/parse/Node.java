package io.tagcache.jdbc.internal.parse;

import java.util.List;
import java.util.Set;

/**
 * A token, or a group of nodes in brackets. It holds no value, so statements of one shape share their nodes.
 *
 * @param kind what it is
 * @param name a word or name in lower case, a symbol, or a group's opening bracket
 * @param spelled a word or name as it is written
 * @param first the position of its first token, by which {@link SqlText} gives a value's values
 * @param last the position of its last token
 * @param children the nodes in a group
 */
public record Node(Kind kind, String name, String spelled, int first, int last, List<Node> children) {

    /** What stands before the first node and after the last. */
    public static final Node NONE = new Node(Kind.SYMBOL, "", "", -1, -1, List.of());

    /** What a node is. */
    public enum Kind {
        /** A keyword, or a name without quotes. */
        WORD,
        /** A name in quotes, or beside a dot. */
        NAME,
        /** Text in double quotes on MySQL, where the session's mode says which it is. */
        NAME_OR_STRING,
        /** A literal or a parameter. */
        VALUE,
        SYMBOL,
        GROUP
    }

    /** Returns whether it is this keyword or symbol. */
    public boolean is(String text) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && name.equals(text);
    }

    /** Returns whether it is one of these keywords or symbols. */
    public boolean isAny(Set<String> texts) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && texts.contains(name);
    }

    /** Returns whether it may be a name. */
    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.NAME || kind == Kind.NAME_OR_STRING;
    }

    public boolean isValue() {
        return kind == Kind.VALUE;
    }

    public boolean isParentheses() {
        return kind == Kind.GROUP && name.equals("(");
    }
}
