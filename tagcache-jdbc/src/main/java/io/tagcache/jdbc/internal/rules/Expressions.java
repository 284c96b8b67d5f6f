package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.Cursor;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Finds what an expression depends on, without knowing its operators: every name in it may be a column. */
final class Expressions {

    private static final Set<String> SYSTEM_COLUMNS =
            Nodes.words("xmin xmax cmin cmax ctid tableoid _rowid_ row_start row_end");

    private final Effects effects;
    private final Subqueries subqueries;

    Expressions(Effects effects, Subqueries subqueries) {
        this.effects = effects;
        this.subqueries = subqueries;
    }

    /** Resolves a subquery of a block, and adds the columns that it depends on to a set. */
    interface Subqueries {
        Block resolve(List<Node> nodes, Block outer, Set<Use.Ref> into);
    }

    /** Finds the subqueries, calls and columns of an expression. */
    void walk(List<Node> nodes, Block block, Set<Use.Ref> into) {
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            effects.notice(nodes, i);
            if (node.kind() == Node.Kind.GROUP) {
                Cursor.require(
                        node.isParentheses() || !Nodes.at(node.children(), 0).is("limit"));
                if (Nodes.isQuery(node.children())) {
                    Block subquery = subqueries.resolve(node.children(), block, into);
                    // An aggregate of the outer block's columns alone belongs to the outer block.
                    block.irregular |= subquery.aggregates
                            && subquery.select.groupBy.isEmpty()
                            && subquery.items.stream()
                                    .anyMatch(item -> !item.mentions.isEmpty()
                                            && item.mentions.stream().noneMatch(ref -> ref.use().block == subquery));
                } else {
                    walk(node.children(), block, into);
                }
            } else if (node.is("over") || node.is("rownum") || node.is("@") || node.is("sql_calc_found_rows")) {
                block.irregular = true;
                into.addAll(node.isName() ? Names.candidates(List.of(node), block, true) : List.of());
            } else if (node.isName() && !Nodes.at(nodes, i - 1).is(".")) {
                name(nodes, i, block, into);
            } else if (node.isName() && !Nodes.at(nodes, i - 2).isName()) {
                // A field of a row in parentheses, or a function of it.
                effects.callIfKnown(node.name());
            }
        }
    }

    private void name(List<Node> nodes, int start, Block block, Set<Use.Ref> into) {
        List<Node> parts = new ArrayList<>(List.of(nodes.get(start)));
        int end = start + 1;
        while (Nodes.at(nodes, end).is(".")
                && (Nodes.at(nodes, end + 1).isName()
                        || Nodes.at(nodes, end + 1).is("*"))) {
            parts.add(nodes.get(end + 1));
            end += 2;
        }
        Node last = parts.get(parts.size() - 1);
        Node before = Nodes.at(nodes, start - 1);
        if (before.is("as") || before.is("::") || before.is("collate") || before.is("@") || before.is("@@")) {
            return;
        } else if (Nodes.at(nodes, end).isParentheses()) {
            block.aggregates |= Builtins.AGGREGATES.contains(last.name());
            block.irregular |=
                    !Builtins.AGGREGATES.contains(last.name()) && effects.schema.mayChangeRowCount(last.name());
            return;
        }
        List<Use.Ref> refs =
                Names.candidates(parts, block, last.isAny(Builtins.KEYWORDS) || isAlias(nodes, start, block));
        into.addAll(refs);
        if (refs.stream().noneMatch(ref -> ref.name().equals(last.name()))) {
            if (SYSTEM_COLUMNS.contains(last.name())) {
                effects.doubt(Doubt.Kind.OTHER, "it reads the system column " + last.name());
            } else if (parts.size() > 1 && refs.stream().anyMatch(ref -> ref.use().table != null)) {
                // PostgreSQL takes "t.f" for "f(t)".
                effects.callIfKnown(last.name());
            }
        }
    }

    /** Returns whether a name is given to an item here, or is that of an item that was given it, and so is no new column. */
    private static boolean isAlias(List<Node> nodes, int position, Block block) {
        String name = nodes.get(position).name();
        return Stream.concat(
                        Stream.of(block),
                        block.uses.stream().map(use -> use.inner).filter(Objects::nonNull))
                .flatMap(each -> each.select.items.stream())
                .anyMatch(item -> item.size() > 1
                        && item.get(item.size() - 1).name().equals(name)
                        && (item.get(item.size() - 2).is("as")
                                || item.get(item.size() - 2).isParentheses()
                                || Nodes.at(item, item.size() - 3).is(".")));
    }
}
