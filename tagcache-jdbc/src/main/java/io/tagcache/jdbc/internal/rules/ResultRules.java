package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.catalogue.ValueType;
import io.tagcache.jdbc.internal.parse.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides what the result of a query says about the rows that it depends on.
 *
 * <p>A table that is joined by equality to a column of the result is anchored by that column's values there, but only if
 * its other rows cannot decide which rows the result has. That takes a left join, or a join along a foreign key; no
 * condition on it or on what is joined through it; no offset, if it can multiply rows; and no order by it, unless the
 * result is complete.
 */
final class ResultRules {

    private final Block top;
    private final boolean seen;
    private final Map<Use.Ref, Integer> positions = new HashMap<>();
    private final Map<Integer, String> expanded = new HashMap<>();
    private int width;
    private boolean usesPositions;
    private boolean needsEnd;

    /** Takes the outermost block, and whether the rows of its result will be shown. */
    ResultRules(Block top, boolean seen) {
        this.top = top;
        this.seen = seen;
        if (seen) {
            findPositions();
        }
    }

    private void findPositions() {
        int position = 1;
        for (Block.Item item : top.items) {
            if (item.star == null) {
                if (item.column != null) {
                    positions.putIfAbsent(item.column, position);
                }
                position++;
                continue;
            }
            boolean qualified = item.nodes.size() > 1;
            if (qualified
                    ? item.star.size() != 1
                            || !item.nodes.get(item.nodes.size() - 2).is(".")
                    : top.mergesColumns) {
                return;
            }
            for (Use use : item.star) {
                if (use.columns.isEmpty() || use.filtered) {
                    return;
                }
                for (String column : use.columns) {
                    expanded.put(position, column);
                    positions.putIfAbsent(new Use.Ref(use, column), position++);
                }
            }
        }
        width = position - 1;
    }

    ResultShape shape() {
        return new ResultShape(usesPositions ? Map.copyOf(expanded) : Map.of(), width, needsEnd);
    }

    TableRead read(Use use, Table table) {
        Anchor anchor = Anchor.choose(table, use.fixed);
        boolean byKey = anchor.isKeyOf(table);
        List<String> names = byKey ? List.of() : anchor.names();
        Set<String> used = use.orAll(use.used);
        List<Integer> keyPositions = positionsOf(use, table.key());
        boolean narrow = table.isUniqueBy(Set.copyOf(anchor.names()))
                || anchor.columns().stream()
                        .anyMatch(column -> !column.type().isText() && column.type() != ValueType.BOOLEAN);
        TableRead.Link link = narrow ? null : link(use, table);
        TableRead.Page page = byKey || link != null || !isPage(use, anchor) ? null : page(use, table, names);
        TableRead.Proof proof = proof(use);
        usesPositions |= link != null || page != null || (byKey && proof != TableRead.Proof.EACH_EXISTS);
        needsEnd |= link != null && link.needsEnd();
        return new TableRead(table, anchor, Watch.of(table, byKey, names, used), keyPositions, proof, link, page);
    }

    private TableRead.@Nullable Page page(Use use, Table table, List<String> anchor) {
        Set<String> deciding = new HashSet<>();
        top.deciding.stream().filter(ref -> ref.use() == use).forEach(ref -> deciding.add(ref.name()));
        List<List<Column>> identities = new ArrayList<>(List.of(table.key()));
        table.columns().values().stream()
                .filter(column ->
                        !column.nullable() && Anchor.canAnchor(column) && table.isUniqueBy(Set.of(column.name())))
                .forEach(column -> identities.add(List.of(column)));
        for (List<Column> identity : identities) {
            List<Integer> found = positionsOf(use, identity);
            if (!found.isEmpty() && use.orAll(deciding) != null) {
                List<String> names = identity.stream().map(Column::name).toList();
                deciding.addAll(names);
                boolean byKey = identity.equals(table.key());
                Watch shown = Watch.of(table, byKey, byKey ? List.of() : names, use.orAll(use.used));
                return deciding.containsAll(use.used)
                        ? null
                        : new TableRead.Page(Watch.of(table, false, anchor, deciding), shown, identity, found);
            }
        }
        return null;
    }

    /** Returns where the result has some columns of a use, or nothing if it lacks one. */
    private List<Integer> positionsOf(Use use, List<Column> columns) {
        List<Integer> found = new ArrayList<>();
        for (Column column : columns) {
            Integer position = positionOf(new Use.Ref(use, column.name()));
            if (position == null) {
                return List.of();
            }
            found.add(position);
        }
        return found;
    }

    /** Returns where the result has a column, or one that is equal to it in every row. */
    private @Nullable Integer positionOf(Use.Ref ref) {
        Integer position = positions.get(ref);
        for (Use.Join join : ref.use().block == top ? ref.use().joins(top.filters) : List.<Use.Join>of()) {
            if (position == null && join.own().equals(ref)) {
                position = positions.get(join.other());
            }
        }
        return position;
    }

    private TableRead.Proof proof(Use use) {
        if (!seen || !provesRow(use, top)) {
            return TableRead.Proof.NOTHING;
        }
        return use.block == top && top.uses.size() == 1 ? TableRead.Proof.EACH_EXISTS : TableRead.Proof.ONE_EXISTS;
    }

    /** Returns whether each row of a block's result has a row of a use in it. */
    private static boolean provesRow(Use use, Block block) {
        return block.isRowByRow()
                && !block.irregularJoins
                && block.uses.stream()
                        .anyMatch(each ->
                                !each.optional && (each == use || (each.inner != null && provesRow(use, each.inner))));
    }

    /** Returns whether the anchor has rows that are not in the result, and whose other columns cannot bring them there. */
    private boolean isPage(Use use, Anchor anchor) {
        if (!top.isRowByRow() || (top.select.distinct && top.select.offset)) {
            return false;
        }
        boolean joined = anchor.columns().isEmpty() && top.uses.size() > 1;
        return top.select.limit
                || joined
                || use.restrictions().stream().anyMatch(conjunct -> !isEquality(conjunct, use, anchor));
    }

    private static boolean isEquality(Use.Conjunct conjunct, Use use, Anchor anchor) {
        return !conjunct.equal().isEmpty()
                || (!conjunct.values().isEmpty()
                        && conjunct.values().keySet().stream()
                                .allMatch(ref -> ref.use().fixed.containsKey(ref.name())
                                        && (ref.use() != use || anchor.names().contains(ref.name()))));
    }

    private TableRead.@Nullable Link link(Use use, Table table) {
        TableRead.Link pinned = null;
        for (Use.Join join : use.joins(use.restrictions())) {
            Column column = table.columns().get(join.own().name());
            Integer other = positionOf(join.other());
            Integer position = other != null ? other : positionOf(join.own());
            if (column == null
                    || position == null
                    || !Anchor.canAnchor(column)
                    || join.other().use().block != top) {
                continue;
            }
            boolean byKey = table.key().equals(List.of(column));
            Watch watch = Watch.of(table, byKey, byKey ? List.of() : List.of(column.name()), use.orAll(use.used));
            boolean exists = ForeignKeys.references(join.other(), join.own());
            boolean nullHidesValue =
                    other == null && use.optional && !(exists && use.on.size() == 1 && use.group.size() == 1);
            Set<Use> followers = use.block == top ? followers(use, join) : null;
            if (followers != null) {
                boolean ordered = decidesOrder(followers);
                if (!(ordered && top.select.limit) && !(top.select.offset && mayMultiply(followers))) {
                    return new TableRead.Link(watch, column, position, nullHidesValue, exists, ordered, null);
                }
            } else if (other != null && isOnlyShown(use.block)) {
                return new TableRead.Link(watch, column, position, false, exists, false, null);
            }
            Table from = join.other().use().table;
            Anchor pin = from == null ? null : Anchor.choose(from, join.other().use().fixed);
            if (pinned == null && from != null && pin != null && pin.picksOneRow(from)) {
                pinned = new TableRead.Link(watch, column, position, false, exists, false, pin);
            }
        }
        return pinned;
    }

    /** Returns whether a block is a subquery in the select list, whose value for one row cannot affect another. */
    private boolean isOnlyShown(Block subquery) {
        return top.isRowByRow()
                && !(top.select.distinct && top.select.offset)
                && top.items.stream().anyMatch(item -> !item.deciding && item.subqueries.contains(subquery));
    }

    /**
     * Returns a use with all those that are joined through it, if none of them can keep a row out of the result; or else
     * null.
     */
    private @Nullable Set<Use> followers(Use use, Use.Join link) {
        boolean attached = use.optional
                ? use.on.contains(link.conjunct())
                : ForeignKeys.referencesOneWay(link.other(), link.own());
        if (!attached
                || top.irregular
                || top.irregularJoins
                || (top.aggregates && !top.groupKeys.contains(link.other()))) {
            return null;
        }
        Set<Use> followers = new HashSet<>(Set.of(use));
        List<Use.Conjunct> filters = new ArrayList<>(top.filters);
        if (!use.optional) {
            filters.remove(link.conjunct());
        }
        for (int known = 0; known < followers.size(); ) {
            known = followers.size();
            for (Use other : top.uses) {
                if (other.on.stream().anyMatch(conjunct -> conjunct.mentionsAny(followers))) {
                    followers.add(other);
                }
                for (Use.Join join : other.optional ? List.<Use.Join>of() : other.joins(filters)) {
                    if (followers.contains(join.other().use()) && alwaysMatches(join) && followers.add(other)) {
                        filters.remove(join.conjunct());
                    }
                }
            }
        }
        boolean decides = followers.contains(link.other().use())
                || filters.stream().anyMatch(conjunct -> conjunct.mentionsAny(followers))
                || top.entangled.stream().anyMatch(ref -> followers.contains(ref.use()));
        return decides ? null : followers;
    }

    /** Returns whether an inner join finds a row for every row of its other side. */
    private static boolean alwaysMatches(Use.Join join) {
        Column from = join.other().column();
        return from != null && !from.nullable() && ForeignKeys.references(join.other(), join.own());
    }

    /** In a query with groups, any aggregate in the order may count a follower's rows. */
    private boolean decidesOrder(Set<Use> followers) {
        boolean computed = top.select.orderBy.stream().anyMatch(Node::isParentheses)
                || top.items.stream().anyMatch(item -> item.deciding && item.column == null);
        return (top.aggregates && computed) || top.ordering.stream().anyMatch(ref -> followers.contains(ref.use()));
    }

    /** Returns whether the followers can change how many rows come before those of the result. */
    private boolean mayMultiply(Set<Use> followers) {
        return top.select.distinct || top.aggregates || !followers.stream().allMatch(this::isToOne);
    }

    private boolean isToOne(Use use) {
        Table table = use.table;
        return table != null
                && use.group.size() <= 1
                && use.joins(use.optional ? use.on : top.filters).stream()
                        .anyMatch(join -> table.isUniqueBy(Set.of(join.own().name()))
                                && (use.optional || ForeignKeys.references(join.other(), join.own())));
    }
}
