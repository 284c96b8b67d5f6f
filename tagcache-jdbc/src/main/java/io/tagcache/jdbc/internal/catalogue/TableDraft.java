package io.tagcache.jdbc.internal.catalogue;

import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What has been found so far about the tables of one name. */
final class TableDraft {

    final Set<Table.Location> locations = new HashSet<>();
    final Set<Table.Trait> traits = EnumSet.noneOf(Table.Trait.class);
    final Set<String> definitions = new HashSet<>();
    final Set<String> roots = new HashSet<>();
    final Set<Table.Trigger> triggers = new HashSet<>();
    final Set<Table.Cascade> cascades = new HashSet<>();

    /** For each foreign key, the children that have it, with their parents. */
    final Map<Table.Reference, Map<Table.Location, Table.Location>> references = new HashMap<>();

    private final String name;
    private final Set<Table.Kind> kinds = EnumSet.noneOf(Table.Kind.class);
    private final Map<String, Column> columns = new LinkedHashMap<>();
    private final Map<String, Integer> copiesWithColumn = new HashMap<>();
    private final Map<Set<String>, Set<Table.Location>> primaryKeys = new HashMap<>();
    private final Map<Set<String>, Set<Table.Location>> uniques = new HashMap<>();

    TableDraft(String name) {
        this.name = name;
    }

    TableDraft at(Table.Location location, Table.Kind kind) {
        locations.add(location);
        kinds.add(kind);
        return this;
    }

    void mark(Table.Trait trait, boolean applies) {
        if (applies) {
            traits.add(trait);
        }
    }

    /** Adds a column that some of the tables have. */
    void column(Column column, int copies) {
        columns.merge(column.name(), column, Column::and);
        copiesWithColumn.merge(column.name(), copies, Integer::sum);
    }

    void unique(Table.Location location, Collection<String> spelled, boolean primary) {
        Set<String> names = spelled.stream().map(Drafts::lower).collect(Collectors.toUnmodifiableSet());
        uniques.computeIfAbsent(names, key -> new HashSet<>()).add(location);
        if (primary) {
            primaryKeys.computeIfAbsent(names, key -> new HashSet<>()).add(location);
        }
    }

    /** Takes over what a write to this table may set off in one of its partitions. */
    void adopt(TableDraft partition) {
        triggers.addAll(partition.triggers);
        cascades.addAll(partition.cascades);
        if (partition.kinds.contains(Table.Kind.FOREIGN)) {
            kinds.add(Table.Kind.FOREIGN);
        }
    }

    Table finish(Map<String, TableDraft> all) {
        mark(Table.Trait.UNEVEN_COLUMNS, columns.keySet().removeIf(this::isUneven));
        mark(Table.Trait.OTHER_UNIQUES, uniques.values().removeIf(having -> !having.equals(locations)));
        references
                .entrySet()
                .removeIf(each -> !binds(each.getValue(), all.get(each.getKey().parent())));
        return new Table(
                name,
                kind(),
                Set.copyOf(locations),
                Collections.unmodifiableMap(columns),
                key(),
                Set.copyOf(uniques.keySet()),
                Set.copyOf(references.keySet()),
                Set.copyOf(cascades),
                Set.copyOf(triggers),
                Set.copyOf(definitions),
                roots.size() == 1 ? roots.iterator().next() : null,
                Set.copyOf(traits));
    }

    private boolean isUneven(String column) {
        return copiesWithColumn.getOrDefault(column, 0) != locations.size();
    }

    /** A foreign key says something of two names only if it joins whichever tables a statement means by them. */
    private boolean binds(Map<Table.Location, Table.Location> parentsByChild, @Nullable TableDraft parent) {
        return parent != null
                && parentsByChild.keySet().equals(locations)
                && Set.copyOf(parentsByChild.values()).equals(parent.locations)
                && (parent.locations.size() == 1
                        || parentsByChild.entrySet().stream()
                                .allMatch(each -> each.getKey()
                                        .schema()
                                        .equals(each.getValue().schema())));
    }

    private Table.Kind kind() {
        if (kinds.contains(Table.Kind.FOREIGN)) {
            return Table.Kind.FOREIGN;
        }
        return kinds.size() == 1 && roots.size() <= 1 ? kinds.iterator().next() : Table.Kind.ENTANGLED;
    }

    private List<Column> key() {
        for (Map.Entry<Set<String>, Set<Table.Location>> candidate : primaryKeys.entrySet()) {
            List<Column> key = candidate.getKey().stream()
                    .sorted()
                    .map(columns::get)
                    .filter(column -> column != null && column.type().hasTokens())
                    .toList();
            if (candidate.getValue().equals(locations)
                    && key.size() == candidate.getKey().size()) {
                return key;
            }
        }
        return List.of();
    }
}
