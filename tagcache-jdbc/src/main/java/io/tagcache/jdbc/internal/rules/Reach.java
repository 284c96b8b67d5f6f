package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Dialect;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.Change;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import io.tagcache.jdbc.internal.parse.Select;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows a write to the tables that it reaches through triggers and foreign keys, and notes them as effects. */
final class Reach {

    static final Set<Table.Event> ROW_EVENTS = Set.of(Table.Event.INSERT, Table.Event.UPDATE, Table.Event.DELETE);

    private final Effects effects;
    private final Schema schema;
    private final Set<Object> visited = new HashSet<>();

    Reach(Effects effects, Schema schema) {
        this.effects = effects;
        this.schema = schema;
    }

    /** Returns the table that a write names, or null if there is nothing more to follow in it. */
    @Nullable
    Table writable(List<Node> parts) {
        String name = Nodes.at(parts, parts.size() - 1).name();
        if (parts.isEmpty() || effects.isSystem(parts)) {
            effects.writeAnything("it writes to a system table or to a query");
            return null;
        }
        return schema.isIgnored(name) ? null : writable(name);
    }

    private @Nullable Table writable(String name) {
        Table named = schema.table(name);
        if (named == null) {
            if (!schema.isTemporary(name)) {
                effects.namesUnknown |= schema.mayLearnNames();
                effects.writeAnything(name + " is not among the database's tables");
            }
            return null;
        }
        Table table = schema.rootOf(named);
        effects.transactional &= !table.is(Table.Trait.NO_TRANSACTIONS);
        if (table.is(Table.Trait.HIDDEN_TRIGGERS)) {
            effects.writeAnything("the triggers of " + name + " cannot be listed");
        } else if (table.kind() != Table.Kind.TABLE
                && (table.kind() != Table.Kind.TEMPORARY || !table.triggers().isEmpty())) {
            effects.writeAnything(name + " is a view, or shares its rows with another table");
        } else if (table.kind() == Table.Kind.TABLE) {
            if (named.kind() == Table.Kind.PARTITION) {
                // Users may have named the partition in a tag.
                effects.rewritten.add(name);
            }
            return table;
        }
        return null;
    }

    /** Notes that a statement may change any rows of its targets. On MySQL, every table that it joins may be one. */
    void rewriteTargets(Change change) {
        effects.locks = true;
        Set<Table.Event> events = switch (change.verb) {
            case UPDATE -> Set.of(Table.Event.UPDATE);
            case DELETE -> Set.of(Table.Event.DELETE);
            default ->
                change.verb == Change.Verb.INSERT && change.conflict == Change.Conflict.FAILS
                        ? Set.of(Table.Event.INSERT)
                        : ROW_EVENTS;
        };
        List<Select.Source> sources = change.scope.sources;
        for (Select.Source source : schema.dialect() == Dialect.MYSQL ? sources : sources.subList(0, 1)) {
            if (source.query.isEmpty() || sources.size() == 1) {
                rewrite(writable(source.table), events);
            }
        }
    }

    /** Notes that any row of a table may be changed by these events, with all that they set off. */
    void rewrite(@Nullable Table table, Set<Table.Event> events) {
        if (table == null) {
            return;
        } else if (!schema.isIgnored(table.name())) {
            effects.rewritten.add(table.name());
        }
        for (Table.Event event : events) {
            if (visited.add(List.of(table.name(), event))) {
                fireTriggers(table, event);
                cascade(table, event, column -> true);
            }
        }
    }

    /** Follows what a table's triggers write, and returns the columns that they may set in their own row. */
    Set<String> fireTriggers(Table table, Table.Event event) {
        Set<String> set = new HashSet<>();
        for (Table.Trigger trigger : table.triggers()) {
            // An update that moves a row to another partition is a delete and an insert there.
            boolean moves = event == Table.Event.UPDATE && table.is(Table.Trait.PARTITIONED);
            if (trigger.event() != event && !moves) {
                continue;
            } else if (trigger.body() == null) {
                effects.writeAnything(table.name() + " has a trigger or rule whose code cannot be read");
                continue;
            }
            int known = effects.settings.size();
            effects.scan(trigger.body(), Code.Kind.WRITING, "a trigger of " + table.name());
            effects.settings.subList(known, effects.settings.size()).clear();
            if (trigger.before()) {
                set.addAll(Code.columnsSetBy(schema.textOf(trigger.body()), table));
            }
        }
        return set;
    }

    /** Follows the foreign keys through which an event changes other tables, if it changes the columns that pass a test. */
    void cascade(Table table, Table.Event event, Predicate<String> changes) {
        boolean changesKey = table.uniques().stream().flatMap(Set::stream).anyMatch(changes);
        if (table.is(Table.Trait.HIDDEN_CHILDREN)
                && (event == Table.Event.DELETE || (event == Table.Event.UPDATE && changesKey))) {
            effects.writeAnything("the tables that refer to " + table.name() + " cannot be listed");
        }
        for (Table.Cascade cascade : table.cascades()) {
            if (event == Table.Event.DELETE
                    ? cascade.onDelete()
                    : event == Table.Event.UPDATE && cascade.onUpdate() && changes.test(cascade.column())) {
                // A delete may set the child's column to null instead.
                rewrite(
                        writable(cascade.child()),
                        event == Table.Event.DELETE ? Set.of(event, Table.Event.UPDATE) : Set.of(event));
            }
        }
    }

    /** Notes a {@code TRUNCATE}, which with {@code CASCADE} empties every table that refers to this one. */
    void truncate(@Nullable Table table, boolean cascades) {
        if (table != null && visited.add(List.of(table.name(), cascades))) {
            rewrite(table, Set.of(Table.Event.TRUNCATE));
            table.cascades().stream().filter(each -> cascades).forEach(each -> truncate(writable(each.child()), true));
        }
    }
}
