package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.Conditions;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Finds how the other clauses of a block refer to the items of its select list. */
final class SelectLists {

    private SelectLists() {}

    static void findGroupKeys(Block block) {
        for (List<Node> key : Nodes.split(block.select.groupBy, ",")) {
            List<Node> name = Conditions.column(key);
            Use.Ref ref = Names.resolve(name, block, block.uses);
            // A plain name may be an item's alias as well.
            boolean mayBeAlias = name.size() == 1
                    && block.items.stream()
                            .anyMatch(item -> item.nodes
                                            .get(item.nodes.size() - 1)
                                            .name()
                                            .equals(name.get(0).name())
                                    && !Objects.equals(item.column, ref));
            if (ref == null || mayBeAlias) {
                block.groupKeys.clear();
                return;
            }
            block.groupKeys.add(ref);
        }
    }

    /** Marks the items that another clause may refer to, by position or by a name that they have or are given. */
    static void markReferencedItems(Block block, List<Joins.Condition> conditions) {
        List<Node> order = block.select.orderBy;
        boolean byPosition = Nodes.split(order, ",").stream()
                .anyMatch(key -> Nodes.bare(key.subList(0, 1)).get(0).isValue());
        Set<String> inOrder = plainNames(order);
        Set<String> inConditions = plainNames(block.select.where);
        conditions.forEach(condition -> inConditions.addAll(plainNames(condition.source().on)));
        for (Block.Item item : block.items) {
            Node last = item.nodes.get(item.nodes.size() - 1);
            boolean named = last.isValue() && !inOrder.isEmpty() && item.nodes.size() > 1;
            boolean renamed = item.nodes.size() > 1
                    && !Nodes.at(item.nodes, item.nodes.size() - 2).is(".");
            if (byPosition
                    || named
                    || Nodes.anywhere(item.nodes, node -> node.isName() && inOrder.contains(node.name()))) {
                item.deciding = true;
                block.ordering.addAll(item.mentions);
            }
            if (renamed && last.isName() && !last.is("end") && inConditions.contains(last.name())) {
                item.deciding = true;
                block.entangled.addAll(item.mentions);
            }
        }
    }

    private static Set<String> plainNames(List<Node> nodes) {
        Set<String> names = new HashSet<>();
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            if (node.isName()
                    && !Nodes.at(nodes, i - 1).is(".")
                    && !Nodes.at(nodes, i + 1).is(".")
                    && !node.is("desc")
                    && !node.is("asc")) {
                names.add(node.name());
            }
            names.addAll(plainNames(node.children()));
        }
        return names;
    }
}
