package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Catalogue;
import io.tagcache.jdbc.internal.catalogue.Dialect;
import io.tagcache.jdbc.internal.catalogue.Routine;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.SqlText;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What plans are made from: the catalogue, if one is known, and what is known besides. */
final class Schema {

    private static final int MOST_TEMPORARY_NAMES = 10_000;

    private final @Nullable Catalogue catalogue;
    private final Predicate<String> ignored;

    /** The names that statements have given to temporary tables, which no catalogue lists. */
    private final Set<String> temporary;

    private final boolean transactional;

    Schema(@Nullable Catalogue catalogue, Predicate<String> ignored, Set<String> temporary) {
        this.catalogue = catalogue;
        this.ignored = ignored;
        this.temporary = temporary;
        this.transactional = catalogue != null
                && catalogue.tables().values().stream().noneMatch(table -> table.is(Table.Trait.NO_TRANSACTIONS));
    }

    Schema with(@Nullable Catalogue other) {
        return new Schema(other, ignored, temporary);
    }

    Dialect dialect() {
        return catalogue == null ? Dialect.OTHER : catalogue.dialect();
    }

    /** Returns whether reading the catalogue, or reading it again, may tell about a name. */
    boolean mayLearnNames() {
        return catalogue == null || !catalogue.isCoarse();
    }

    /** Returns whether a rollback undoes a write to any table. */
    boolean isTransactional() {
        return transactional;
    }

    SqlText textOf(String sql) {
        return new SqlText(sql, dialect(), catalogue != null && catalogue.backslashEscapes());
    }

    @Nullable
    Table table(String name) {
        return catalogue == null ? null : catalogue.table(name);
    }

    /** Returns the partitioned table whose rows a partition has, or else the table itself. */
    Table rootOf(Table table) {
        Table root = table.kind() == Table.Kind.PARTITION && table.root() != null ? table(table.root()) : null;
        return root != null ? root : table;
    }

    Set<Routine> routines(String name) {
        return catalogue == null ? Set.of() : catalogue.routines().getOrDefault(name, Set.of());
    }

    boolean mayChangeRowCount(String function) {
        return routines(function).stream().anyMatch(Routine::changesRowCount);
    }

    boolean isIgnored(String table) {
        return ignored.test(table);
    }

    boolean isTemporary(String table) {
        return temporary.contains(table);
    }

    /** Notes the name of a temporary table. Past the limit a name stays unknown, which is coarser. */
    void addTemporary(String table) {
        if (temporary.size() < MOST_TEMPORARY_NAMES) {
            temporary.add(table);
        }
    }

    /** Returns a number that changes whenever a temporary table gets known. */
    int temporaryCount() {
        return temporary.size();
    }
}
