package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.Change;
import io.tagcache.jdbc.internal.parse.ChangeParser;
import io.tagcache.jdbc.internal.parse.Conditions;
import io.tagcache.jdbc.internal.parse.Cursor;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import io.tagcache.jdbc.internal.parse.NotUnderstood;
import io.tagcache.jdbc.internal.parse.QueryParser;
import io.tagcache.jdbc.internal.parse.Select;
import io.tagcache.jdbc.internal.parse.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks up the names of one statement: its tables, views, columns and functions. */
final class Resolver {

    private static final int MOST_USES = 500;
    private static final int DEEPEST_VIEWS = 12;

    /** Every use of a table, in any block. */
    final List<Use> tables = new ArrayList<>();

    private final Effects effects;
    private final Schema schema;
    private final Expressions expressions;

    private int uses;
    private int viewDepth;

    /** The text of the view whose query is being read. */
    private @Nullable SqlText viewText;

    Resolver(Effects effects) {
        this.effects = effects;
        this.schema = effects.schema;
        this.expressions = new Expressions(effects, this::subquery);
    }

    Block resolve(Select select, @Nullable Block outer) {
        Block block = new Block(select, outer);
        effects.locks |= select.locks;
        for (Map.Entry<String, List<Node>> expression : select.with) {
            if (ChangeParser.isChange(expression.getValue())) {
                Change change = ChangeParser.parse(expression.getValue());
                resolve(change.scope, block);
                effects.reach.rewriteTargets(change);
            } else {
                subquery(expression.getValue(), block, block.entangled);
            }
        }

        List<Joins.Condition> conditions = new Joins(block, this::use).flatten(select.sources);
        List<Use> all = block.uses;
        conditions.forEach(condition -> condition.addTo(conjuncts(condition, block)));
        block.filters.addAll(conjuncts(select.where, block, all));
        select.items.forEach(item -> block.items.add(item(item, block)));
        expressions.walk(select.groupBy, block, block.deciding);
        expressions.walk(select.orderBy, block, block.ordering);
        select.others.forEach(other -> expressions.walk(other, block, block.entangled));
        SelectLists.findGroupKeys(block);
        SelectLists.markReferencedItems(block, conditions);
        block.deciding.addAll(block.ordering);
        block.deciding.addAll(block.entangled);
        block.mentions.addAll(block.deciding);
        block.items.forEach(item -> block.mentions.addAll(item.mentions));
        block.mentions.forEach(ref -> ref.use().used.add(ref.name()));
        return block;
    }

    private Block subquery(List<Node> nodes, Block outer, Set<Use.Ref> into) {
        Block block = resolve(QueryParser.parse(nodes), outer);
        outer.subqueries.add(block);
        into.addAll(block.mentions);
        return block;
    }

    private Use use(Block block, Select.Source source) {
        if (++uses > MOST_USES) {
            throw new NotUnderstood("it has more than " + MOST_USES + " tables and subqueries");
        }
        Use use = new Use(block, source);
        if (!source.query.isEmpty()) {
            use.inner = resolve(QueryParser.parse(source.query), block);
            block.entangled.addAll(use.inner.mentions);
            outputs(use, use.inner, List.of());
        } else if (!source.function.isEmpty()) {
            boolean irregular = block.irregular;
            expressions.walk(source.function, block, block.entangled);
            block.irregular = irregular;
        } else {
            table(use);
        }
        return use;
    }

    private void table(Use use) {
        List<Node> name = use.source.table;
        String simple = name.get(name.size() - 1).name();
        if (name.size() == 1 && isLocal(simple, use.block)) {
            // Which of the two is meant depends on case, and on where the name stands.
            effects.readWholeIfKnown(simple);
            return;
        }
        Table named = effects.lookUp(name);
        Table table = named == null ? null : schema.rootOf(named);
        if (named == null || table == null) {
            return;
        } else if (table.kind() == Table.Kind.TABLE) {
            use.table = table;
            use.columns =
                    use.source.altered ? List.of() : List.copyOf(named.columns().keySet());
            use.filtered = use.source.altered
                    || named.kind() == Table.Kind.PARTITION
                    || table.is(Table.Trait.ROW_SECURITY)
                    || table.is(Table.Trait.UNEVEN_COLUMNS);
            effects.readDefinitions(named);
            effects.readDefinitions(table);
            tables.add(use);
        } else if (!inline(use, table)) {
            effects.readWhole(table);
        }
    }

    private static boolean isLocal(String name, @Nullable Block block) {
        return block != null
                && (block.select.with.stream().anyMatch(each -> each.getKey().equals(name))
                        || isLocal(name, block.outer));
    }

    /** Reads a view as its query, and returns whether that was possible. */
    private boolean inline(Use use, Table view) {
        if (view.kind() != Table.Kind.VIEW
                || view.definitions().size() != 1
                || view.is(Table.Trait.HIDDEN_DEFINITION)
                || viewDepth == DEEPEST_VIEWS) {
            return false;
        }
        SqlText text = schema.textOf(view.definitions().iterator().next());
        int known = tables.size();
        SqlText outerText = viewText;
        viewText = text;
        viewDepth++;
        try {
            List<List<Node>> statements = Nodes.split(text.nodes(), ";");
            Cursor.require(statements.size() == 1
                    && !Nodes.anywhere(statements.get(0), node -> node.name().equals("set_config")));
            use.inner = resolve(QueryParser.parse(statements.get(0)), null);
            use.columns =
                    use.source.altered ? List.of() : List.copyOf(view.columns().keySet());
            outputs(use, use.inner, use.columns);
            return true;
        } catch (NotUnderstood e) {
            tables.subList(known, tables.size()).clear();
            return false;
        } finally {
            viewDepth--;
            viewText = outerText;
        }
    }

    /** Finds the columns that a query passes on. A view's names take the place of its items' own. */
    private static void outputs(Use use, Block inner, List<String> names) {
        boolean byPosition =
                names.size() == inner.items.size() && inner.items.stream().allMatch(item -> item.star == null);
        if (use.source.altered || (!names.isEmpty() && !byPosition)) {
            return;
        }
        for (int i = 0; i < inner.items.size(); i++) {
            Block.Item item = inner.items.get(i);
            if (item.column != null) {
                use.outputs.put(
                        byPosition
                                ? names.get(i)
                                : item.nodes.get(item.nodes.size() - 1).name(),
                        item.column);
            } else if (item.star != null && item.star.size() == 1 && inner.items.size() == 1) {
                Use only = item.star.get(0);
                only.columns.forEach(column -> use.outputs.put(column, new Use.Ref(only, column)));
            }
        }
    }

    private List<Use.Conjunct> conjuncts(Joins.Condition condition, Block block) {
        List<Use.Conjunct> conjuncts = new ArrayList<>(conjuncts(condition.source().on, block, condition.visible()));
        for (String name : condition.source().natural ? List.of(Use.ALL_COLUMNS) : condition.source().using) {
            List<Use.Ref> refs = condition.visible().stream()
                    .filter(use -> use.columns.contains(name) || use.columns.isEmpty() || name.equals(Use.ALL_COLUMNS))
                    .map(use -> new Use.Ref(use, name))
                    .toList();
            block.deciding.addAll(refs);
            conjuncts.add(new Use.Conjunct(
                    Set.copyOf(refs), Map.of(), refs.size() == 2 ? ofOneType(refs.get(0), refs.get(1)) : List.of()));
        }
        return conjuncts;
    }

    private List<Use.Conjunct> conjuncts(List<Node> condition, Block block, List<Use> visible) {
        List<Use.Conjunct> conjuncts = new ArrayList<>();
        for (List<Node> nodes : Conditions.conjuncts(condition, schema.dialect())) {
            Set<Use.Ref> mentions = new HashSet<>();
            expressions.walk(nodes, block, mentions);
            block.deciding.addAll(mentions);
            Map<Use.Ref, Anchor.Values> values = new HashMap<>();
            Conditions.Among among = Conditions.among(nodes);
            for (int i = 0; among != null && i < among.columns().size(); i++) {
                Use.Ref ref = Names.resolve(among.columns().get(i), block, visible);
                if (ref != null) {
                    boolean list = Nodes.indexOf(nodes, "in") >= 0 || Nodes.indexOf(nodes, "any") >= 0;
                    values.put(ref, new Anchor.Values(among, i, list, viewText));
                }
            }
            List<List<Node>> sides = Conditions.sides(nodes);
            List<Use.Ref> equal = sides.isEmpty()
                    ? List.of()
                    : ofOneType(
                            Names.resolve(Conditions.column(sides.get(0)), block, visible),
                            Names.resolve(Conditions.column(sides.get(1)), block, visible));
            conjuncts.add(new Use.Conjunct(mentions, values, equal));
        }
        return conjuncts;
    }

    /** Only between columns of one type do equal values have equal tokens. */
    private static List<Use.Ref> ofOneType(Use.@Nullable Ref left, Use.@Nullable Ref right) {
        Column one = left == null ? null : left.column();
        Column other = right == null ? null : right.column();
        return left != null
                        && right != null
                        && one != null
                        && other != null
                        && one.type() == other.type()
                        && one.type().hasTokens()
                        && one.filling() != Column.Filling.ENUM
                        && other.filling() != Column.Filling.ENUM
                ? List.of(left, right)
                : List.of();
    }

    private Block.Item item(List<Node> nodes, Block block) {
        Block.Item item = new Block.Item(nodes);
        int size = nodes.size();
        int subqueries = block.subqueries.size();
        expressions.walk(nodes, block, item.mentions);
        item.subqueries.addAll(block.subqueries.subList(subqueries, block.subqueries.size()));
        if (nodes.get(size - 1).is("*") || nodes.get(0).is("*")) {
            item.star = size > 2 && nodes.get(size - 2).is(".")
                    ? Names.qualified(nodes.get(size - 3).name(), block)
                    : block.uses;
            item.star.forEach(use -> item.mentions.add(new Use.Ref(use, Use.ALL_COLUMNS)));
            return item;
        }
        // Without AS, a word after a column may be an operator, as ISNULL is.
        Node last = nodes.get(size - 1);
        int alias = Nodes.at(nodes, size - 2).is("as")
                ? 2
                : Nodes.at(nodes, size - 2).isName() && last.isName() && !last.isAny(Builtins.KEYWORDS) ? 1 : 0;
        boolean operator = alias == 1 && size == 2 && nodes.get(0).isAny(Builtins.KEYWORDS);
        item.column =
                operator ? null : Names.resolve(Conditions.column(nodes.subList(0, size - alias)), block, block.uses);
        return item;
    }
}
