package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.Select;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One source of a query block, with its name looked up. */
final class Use {

    /** Stands for every column. */
    static final String ALL_COLUMNS = "*";

    final Block block;
    final Select.Source source;

    /** The table whose rows it reads; null for anything else. */
    @Nullable
    Table table;

    /** The query of a view or a derived table, and the columns that it passes on as they are. */
    @Nullable
    Block inner;

    final Map<String, Ref> outputs = new HashMap<>();

    /** The names of its columns in their order, or none if they are not known. */
    List<String> columns = List.of();

    /** Whether something that the query does not show hides some of the table's rows, as row security does. */
    boolean filtered;

    /** Whether it is on the right of a left join. */
    boolean optional;

    /** The uses that share that place in parentheses, with this one. */
    List<Use> group = List.of();

    /** The conjuncts of that left join. */
    List<Conjunct> on = List.of();

    /** The columns that the query names. */
    final Set<String> used = new HashSet<>();

    /** The only values that its rows can have, by column, if they are to affect the result. */
    final Map<String, Anchor.Values> fixed = new HashMap<>();

    Use(Block block, Select.Source source) {
        this.block = block;
        this.source = source;
    }

    /** Returns the conjuncts that a row must meet to affect the result. */
    List<Conjunct> restrictions() {
        return Stream.concat(on.stream(), block.filters.stream()).toList();
    }

    /** Returns some of its columns, or null if they stand for all. */
    @Nullable
    Set<String> orAll(Set<String> names) {
        return filtered || names.contains(ALL_COLUMNS) ? null : names;
    }

    /** One column of a use. */
    record Ref(Use use, String name) {

        /** Returns the table's column that it is, or passes on. */
        @Nullable
        Column column() {
            Ref passed = use.outputs.get(name);
            return passed != null
                    ? passed.column()
                    : use.table == null ? null : use.table.columns().get(name);
        }
    }

    /**
     * One part of a condition that every row must meet.
     *
     * @param mentions the columns that it may depend on
     * @param values the values that it limits columns to
     * @param equal the two columns that it says are equal, if it does and they are of one type
     */
    record Conjunct(Set<Ref> mentions, Map<Ref, Anchor.Values> values, List<Ref> equal) {

        boolean needsRowOf(Use use) {
            return Stream.concat(values.keySet().stream(), equal.stream()).anyMatch(ref -> ref.use == use);
        }

        boolean mentionsAny(Set<Use> uses) {
            return mentions.stream().anyMatch(ref -> uses.contains(ref.use));
        }

        /** Returns the use's column and then the other, if this joins a use to another by equality. */
        @Nullable
        Join joining(Use use) {
            if (equal.isEmpty() || (equal.get(0).use == use) == (equal.get(1).use == use)) {
                return null;
            }
            int own = equal.get(0).use == use ? 0 : 1;
            return new Join(this, equal.get(own), equal.get(1 - own));
        }
    }

    /** An equality, as one of its two uses sees it. */
    record Join(Conjunct conjunct, Ref own, Ref other) {}

    /** Returns the equalities by which other uses restrict this one. */
    List<Join> joins(List<Conjunct> conjuncts) {
        List<Join> joins = new ArrayList<>();
        for (Conjunct conjunct : conjuncts) {
            Join join = conjunct.joining(this);
            if (join != null) {
                joins.add(join);
            }
        }
        return joins;
    }
}
