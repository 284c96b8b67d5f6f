package io.tagcache.jdbc.internal.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One query block. Its expressions stay runs of nodes, in which subqueries are parsed when they are met. A union, or a
 * query in parentheses, is a block whose sources are its branches.
 */
public final class Select {

    /** The bodies of its common table expressions, by name. */
    public final List<Map.Entry<String, List<Node>>> with = new ArrayList<>();

    public final List<List<Node>> items = new ArrayList<>();
    public final List<Source> sources = new ArrayList<>();
    public List<Node> where = List.of();
    public List<Node> groupBy = List.of();
    public List<Node> orderBy = List.of();

    /** Its other expressions, such as those of {@code HAVING}, {@code WINDOW} and {@code LIMIT}. */
    public final List<List<Node>> others = new ArrayList<>();

    public boolean distinct;
    public boolean limit;
    public boolean offset;
    public boolean locks;

    /** Whether a row of its result may depend on other rows, in a way that the other fields do not tell. */
    public boolean irregular;

    /** How a source is joined to those before it. */
    public enum Join {
        /** Also a cross join, a comma, and the first source. */
        INNER,
        LEFT,
        /** A right or full join. */
        OTHER
    }

    /** One item of a {@code FROM} clause: a table, a query, a function, or sources in parentheses. */
    public static final class Source {

        public Join join = Join.INNER;
        public boolean afterComma;
        public boolean natural;
        public List<Node> on = List.of();
        public List<String> using = List.of();

        /** The parts of a table's name. */
        public List<Node> table = List.of();

        public List<Node> query = List.of();
        public List<Node> function = List.of();
        public List<Source> nested = List.of();
        public @Nullable Node alias;

        /** Whether its columns have other names than their own, or only some of its rows are read. */
        public boolean altered;

        /** Returns the name that qualifies its columns. */
        public Node visibleName() {
            return alias != null ? alias : Nodes.at(table, table.size() - 1);
        }
    }
}
