package io.tagcache.jdbc.internal.journal;

import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.core.dependencies.Doubt.Excuse;
import io.tagcache.jdbc.internal.catalogue.Catalogue;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.journal.store.Inventory;
import io.tagcache.jdbc.internal.journal.store.JournalTable;
import io.tagcache.jdbc.internal.journal.store.TableName;
import io.tagcache.jdbc.internal.rules.Plan;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Relates what loads read to what a journal covers. It may be a moment behind the schema, since every change to the
 * inventory is followed by an eviction of everything.
 */
final class Coverage {

    private Coverage() {}

    /**
     * Returns why a value that was read from some tables, or from any, must not be cached.
     *
     * @param installs whether this node adds missing triggers, and so warns only if that fails
     */
    static @Nullable Doubt doubt(Inventory inventory, Collection<String> tables, boolean anything, boolean installs) {
        if (inventory.gaps().isEmpty()) {
            return null;
        }
        TableName gap = tables.stream()
                .map(inventory::gapNamed)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(anything ? inventory.gaps().keySet().iterator().next() : null);
        if (gap == null) {
            return null;
        }
        JournalTable table = Objects.requireNonNull(inventory.table(gap));
        String cause = "It may have read " + gap + ", which the journal does not cover: "
                + inventory.gaps().get(gap) + ".";
        if (table.obstacle() != null) {
            return new Doubt(cause, "Give it a ttl, which is how old its result may be.", Excuse.TTL);
        }
        return installs && !table.hasTriggers()
                ? Doubt.QUIET
                : new Doubt(cause, "Run the SQL of GET /actuator/tagcache/journal.", Excuse.NOTHING);
    }

    /**
     * On MySQL a journal begins with its own database, since the user may see those of other applications. This adds the
     * ones that a query may read: those that it or the connection names, and those that alone have a table.
     */
    static void extend(SchemaWatch watch, Catalogue catalogue, Plan query, String sql, Collection<String> settings) {
        Inventory inventory = watch.inventory();
        for (String name : query.tablesRead()) {
            Table table = catalogue.table(name);
            if (inventory == null || table == null) {
                continue;
            }
            List<String> others = table.locations().stream()
                    .map(Table.Location::schema)
                    .filter(schema -> !inventory.schemas().contains(schema))
                    .toList();
            if (!others.isEmpty()) {
                boolean onlyOthers = others.size() == table.locations().size();
                String text = (sql + settings).toLowerCase(Locale.ROOT);
                List<String> named = others.stream()
                        .filter(schema -> text.contains(schema.toLowerCase(Locale.ROOT)))
                        .toList();
                (named.isEmpty() && onlyOthers ? others : named).forEach(watch::include);
            }
        }
    }
}
