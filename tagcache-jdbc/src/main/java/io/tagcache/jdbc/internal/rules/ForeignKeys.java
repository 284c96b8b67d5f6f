package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.Nodes;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds the inserts that foreign keys keep from changing a query's result. No child refers to a parent when that is
 * inserted. And a child whose parent is inserted with it counts only if that parent does. A join gets only one of the two
 * rules, since each relies on the other side's insert to evict.
 */
final class ForeignKeys {

    private ForeignKeys() {}

    /** Returns whether each value of a column, but null, is in a column of another use. */
    static boolean references(Use.Ref child, Use.Ref parent) {
        Table from = child.use().table;
        Table to = parent.use().table;
        return from != null
                && to != null
                && !parent.use().filtered
                && from.references().contains(new Table.Reference(child.name(), to.name(), parent.name()))
                && (to.locations().size() == 1 || schemaOf(child.use()).equals(schemaOf(parent.use())));
    }

    private static String schemaOf(Use use) {
        return Nodes.at(use.source.table, use.source.table.size() - 2).spelled();
    }

    /** Returns whether a child's column refers to a parent's, and not the other way round too. */
    static boolean referencesOneWay(Use.Ref child, Use.Ref parent) {
        return references(child, parent) && !references(parent, child);
    }

    /** Returns the reads, with watches that pass over such inserts. */
    static List<TableRead> spareInserts(Map<Use, TableRead> reads) {
        Map<Use, TableRead> spared = new LinkedHashMap<>(reads);
        Set<Use> relied = new HashSet<>();
        reads.forEach((use, read) -> {
            Set<String> parents = new TreeSet<>();
            for (Use.Join join : use.joins(use.restrictions())) {
                TableRead parent = reads.get(join.other().use());
                if (read.anchor().columns().isEmpty()
                        && read.link() == null
                        && parent != null
                        && isAnchoredParent(parent, join)) {
                    parents.add(join.own().name() + '>' + parent.table().name());
                    relied.add(join.other().use());
                }
            }
            spared.put(use, read.sparing(List.copyOf(parents)));
        });
        reads.forEach((use, read) -> {
            if (!relied.contains(use)
                    && use.joins(use.restrictions()).stream()
                            .anyMatch(join -> referencesOneWay(join.other(), join.own()))) {
                spared.put(use, read.sparing(List.of(Watch.EVERY_INSERT)));
            }
        });
        return List.copyOf(spared.values());
    }

    /**
     * The parent's anchor must come from the statement, since one from the result relies on the child's insert. And its
     * name must mean one table, since a key that is new in one schema may be old in another.
     */
    private static boolean isAnchoredParent(TableRead parent, Use.Join join) {
        List<Column> key = parent.table().key();
        return !parent.anchor().columns().isEmpty()
                && parent.link() == null
                && parent.table().locations().size() == 1
                && key.size() == 1
                && key.get(0).name().equals(join.other().name())
                && !key.get(0).type().isText()
                && referencesOneWay(join.own(), join.other())
                && Stream.of(join.own().name(), parent.table().name()).allMatch(Watch.PLAIN_NAME.asMatchPredicate());
    }
}
