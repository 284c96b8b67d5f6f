package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.Select;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Turns a {@code FROM} clause into a flat list of uses, and says which rows each condition restricts. */
final class Joins {

    private final Block block;
    private final BiFunction<Block, Select.Source, Use> resolver;
    private final List<Condition> conditions = new ArrayList<>();

    Joins(Block block, BiFunction<Block, Select.Source, Use> resolver) {
        this.block = block;
        this.resolver = resolver;
    }

    /**
     * The condition of one join.
     *
     * @param source the source that has it
     * @param visible the uses that it can name
     * @param optional the uses that get nulls where it fails; with none, it filters the whole block
     */
    record Condition(Block block, Select.Source source, List<Use> visible, List<Use> optional) {

        void addTo(List<Use.Conjunct> conjuncts) {
            if (block.irregularJoins) {
                conjuncts.forEach(conjunct -> block.entangled.addAll(conjunct.mentions()));
            } else if (optional.isEmpty()) {
                block.filters.addAll(conjuncts);
            } else {
                optional.forEach(use -> use.on =
                        Stream.concat(use.on.stream(), conjuncts.stream()).toList());
            }
        }
    }

    /** Adds the sources to the block's uses, and returns their conditions. */
    List<Condition> flatten(List<Select.Source> sources) {
        add(sources);
        return conditions;
    }

    private void add(List<Select.Source> sources) {
        int firstVisible = block.uses.size();
        for (Select.Source source : sources) {
            int firstUse = block.uses.size();
            int firstCondition = conditions.size();
            firstVisible = source.afterComma ? firstUse : firstVisible;
            if (source.nested.isEmpty()) {
                block.uses.add(resolver.apply(block, source));
            } else {
                add(source.nested);
            }
            List<Use> added = List.copyOf(block.uses.subList(firstUse, block.uses.size()));
            block.irregularJoins |= source.join == Select.Join.OTHER;
            block.mergesColumns |= source.natural || !source.using.isEmpty();
            if (source.join == Select.Join.LEFT) {
                makeOptional(added, firstCondition);
            }
            List<Use> visible = List.copyOf(block.uses.subList(firstVisible, block.uses.size()));
            conditions.add(new Condition(block, source, visible, source.join == Select.Join.LEFT ? added : List.of()));
        }
    }

    /** Uses that are joined in parentheses get their nulls together, so the conditions among them restrict only them. */
    private void makeOptional(List<Use> added, int firstCondition) {
        for (Use use : added) {
            block.irregularJoins |= use.optional;
            use.optional = true;
            use.group = added;
        }
        conditions
                .subList(firstCondition, conditions.size())
                .replaceAll(inner -> new Condition(block, inner.source, inner.visible, added));
    }
}
