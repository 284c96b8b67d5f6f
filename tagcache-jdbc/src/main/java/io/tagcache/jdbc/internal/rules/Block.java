package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Select;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One query block, with its names looked up. */
final class Block {

    final Select select;
    final @Nullable Block outer;
    final List<Use> uses = new ArrayList<>();

    /** The conjuncts of its {@code WHERE} and of its inner joins, which every row of its result meets. */
    final List<Use.Conjunct> filters = new ArrayList<>();

    final List<Item> items = new ArrayList<>();

    /** Its subqueries and common table expressions. */
    final List<Block> subqueries = new ArrayList<>();

    /** The columns that it may depend on, with those of outer blocks. */
    final Set<Use.Ref> mentions = new HashSet<>();

    /** Those that it names outside its select list, or through an item's alias. */
    final Set<Use.Ref> deciding = new HashSet<>();

    final Set<Use.Ref> ordering = new HashSet<>();

    /** Those that it names where the effect is not understood, as in a lateral subquery. */
    final Set<Use.Ref> entangled = new HashSet<>();

    /** The columns that it groups by, if that is all its {@code GROUP BY} has. */
    final Set<Use.Ref> groupKeys = new HashSet<>();

    /** Whether it has a right or full join, or joins that nest in a way that is not followed. */
    boolean irregularJoins;

    /** Whether it has {@code USING} or a natural join, which merge columns. */
    boolean mergesColumns;

    boolean aggregates;
    boolean irregular;

    Block(Select select, @Nullable Block outer) {
        this.select = select;
        this.outer = outer;
        this.irregular = select.irregular;
        this.aggregates = !select.groupBy.isEmpty();
    }

    /** One item of a select list. */
    static final class Item {

        final List<Node> nodes;
        final Set<Use.Ref> mentions = new HashSet<>();
        final List<Block> subqueries = new ArrayList<>();

        /** The column that it is, if it is one. */
        Use.@Nullable Ref column;

        /** The uses whose columns it stands for, if it is a {@code *}. */
        @Nullable
        List<Use> star;

        /** Whether another clause may refer to it. */
        boolean deciding;

        Item(List<Node> nodes) {
            this.nodes = nodes;
        }
    }

    /** Returns whether each row of its result comes from one combination of its sources' rows. */
    boolean isRowByRow() {
        return !aggregates && !irregular;
    }

    /**
     * Finds the values that its uses' columns are limited to, and then those in the blocks within it. Every combination of
     * rows that reaches the result has such a value in such a column, or has no row of that use at all.
     */
    void fixValues() {
        makeJoinsInner();
        for (Use use : uses) {
            use.restrictions()
                    .forEach(conjunct -> conjunct.values().forEach((ref, values) -> {
                        if (ref.use() == use) {
                            use.fixed.merge(ref.name(), values, (first, second) -> first.list() ? second : first);
                        }
                    }));
        }
        for (boolean grew = true; grew; ) {
            grew = false;
            for (Use use : uses) {
                for (Use.Join join : use.joins(use.restrictions())) {
                    Anchor.Values values =
                            join.other().use().fixed.get(join.other().name());
                    grew |= values != null && use.fixed.putIfAbsent(join.own().name(), values) == null;
                }
            }
        }
        for (Use use : uses) {
            if (use.inner != null) {
                use.inner.restrict(use);
                use.inner.fixValues();
            }
        }
        subqueries.forEach(Block::fixValues);
    }

    /**
     * A left join is an inner one if a filter has an equality on its use, which the row of nulls cannot meet. Spring Data
     * writes {@code findByOwnerId} so.
     */
    private void makeJoinsInner() {
        for (int i = uses.size() - 1; i >= 0 && !irregularJoins; i--) {
            Use use = uses.get(i);
            if (use.optional && filters.stream().anyMatch(filter -> filter.needsRowOf(use))) {
                filters.addAll(use.on);
                for (Use member : use.group) {
                    member.optional = false;
                    member.on = List.of();
                    member.group = List.of();
                }
            }
        }
    }

    /** Takes over the values that an outer block asks of this one's result, if rows without them have no other effect. */
    private void restrict(Use derived) {
        derived.fixed.forEach((name, values) -> {
            Use.Ref ref = derived.outputs.get(name);
            if (ref != null && !irregular && !select.limit && (!aggregates || groupKeys.contains(ref))) {
                filters.add(new Use.Conjunct(Set.of(ref), Map.of(ref, values), List.of()));
            }
        });
    }
}
