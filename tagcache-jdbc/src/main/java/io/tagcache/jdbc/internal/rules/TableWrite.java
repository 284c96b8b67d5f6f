package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.catalogue.ValueType;
import io.tagcache.jdbc.internal.parse.Change;
import io.tagcache.jdbc.internal.parse.Conditions;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import io.tagcache.jdbc.internal.parse.Value;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How an insert, update or delete changes the rows of its one table, whatever its values. */
final class TableWrite {

    /** A default that is a literal, perhaps with the cast that PostgreSQL adds. */
    private static final Pattern LITERAL =
            Pattern.compile("(?is)(?:'([^'\\\\]*)'|(-?\\d{1,18})|(true|false|b'[01]')|(null))(::[\\w \".]+)?");

    final Table table;
    final Change change;

    /** What its condition says of its rows. */
    final Anchor anchor;

    /** The values that an update sets, by column. */
    final Map<String, Node> assigned = new HashMap<>();

    /** The columns that an update may change, with those that the database sets; null for all. */
    final @Nullable Set<String> changing;

    final @Nullable ImageQuery imageQuery;

    /** Whether the count that the driver reports is this statement's, which it need not be in a text with several. */
    final boolean isCounted;

    /** The columns whose new values are the database's to decide, in an insert and in an update. */
    private final Set<String> setOnInsert = new HashSet<>();

    private final Set<String> setOnUpdate = new HashSet<>();

    /** The tables that a delete cascades to, and those that an update does, by column. */
    private final Set<String> deleteReaches = new HashSet<>();

    private final Map<String, Set<String>> updateReaches = new HashMap<>();
    private final List<String> insertedColumns;
    private final Watch.KeyKind keyKind;
    private final boolean defaultsAreKnown;

    /** Follows a write, which is {@code alone} if it is the only statement of its text. */
    TableWrite(Table table, Change change, Use target, Effects effects, boolean alone) {
        this.table = table;
        this.change = change;
        this.isCounted = alone;
        this.keyKind = Watch.KeyKind.of(table);
        this.anchor = Anchor.all(table, target.fixed);
        // A partition may have its own defaults, and its own order of columns.
        this.defaultsAreKnown =
                target.source.table.get(target.source.table.size() - 1).name().equals(table.name());
        boolean orderIsKnown = defaultsAreKnown && table.locations().size() == 1;
        this.insertedColumns = !change.columns.isEmpty()
                ? change.columns
                : orderIsKnown ? List.copyOf(table.columns().keySet()) : List.of();
        table.columns().values().stream()
                .filter(column -> column.filling() == Column.Filling.COMPUTED)
                .map(Column::name)
                .forEach(setOnInsert::add);
        setOnUpdate.addAll(setOnInsert);
        followTriggers(effects);
        change.assignments.forEach((column, expression) -> {
            Node value = Conditions.value(expression);
            if (value != null && !setOnUpdate.contains(column)) {
                assigned.put(column, value);
            }
        });
        Set<String> columns = new HashSet<>(change.assignments.keySet());
        columns.addAll(setOnUpdate);
        boolean known = table.columns().keySet().containsAll(change.assignments.keySet());
        effects.namesUnknown |= !table.is(Table.Trait.UNEVEN_COLUMNS)
                && !(known && table.columns().keySet().containsAll(change.columns));
        this.changing = known ? Set.copyOf(columns) : null;
        followCascades(effects);
        this.imageQuery =
                alone && change.verb != Change.Verb.INSERT ? ImageQuery.of(this, target, effects.schema) : null;
        if (change.verb != Change.Verb.INSERT && imageQuery == null && !anchor.isKeyOf(table)) {
            effects.note("its rows of " + table.name() + " cannot be read beforehand");
        }
    }

    boolean updates() {
        return change.verb == Change.Verb.UPDATE || change.conflict == Change.Conflict.UPDATES;
    }

    private boolean deletes() {
        return change.verb == Change.Verb.DELETE || change.conflict == Change.Conflict.REPLACES;
    }

    private void followTriggers(Effects effects) {
        Effects triggers = new Effects(effects.schema);
        if (change.verb == Change.Verb.INSERT) {
            setOnInsert.addAll(triggers.reach.fireTriggers(table, Table.Event.INSERT));
        }
        if (updates()) {
            setOnUpdate.addAll(triggers.reach.fireTriggers(table, Table.Event.UPDATE));
        }
        if (deletes()) {
            triggers.reach.fireTriggers(table, Table.Event.DELETE);
        }
        effects.addWritesOf(triggers);
    }

    private void followCascades(Effects effects) {
        if (deletes()) {
            deleteReaches.addAll(reach(Table.Event.DELETE, "", effects));
        }
        for (String column : !updates()
                ? Set.<String>of()
                : changing != null ? changing : table.columns().keySet()) {
            Set<String> reached = reach(Table.Event.UPDATE, column, effects);
            if (!reached.isEmpty()) {
                updateReaches.put(column, reached);
            }
        }
    }

    private Set<String> reach(Table.Event event, String column, Effects effects) {
        Effects cascades = new Effects(effects.schema);
        cascades.reach.cascade(table, event, column::equals);
        effects.addLimitsOf(cascades);
        return cascades.rewritten;
    }

    /** Returns whether it is an insert that adds all its rows or fails. */
    boolean insertsEveryRow() {
        return change.verb == Change.Verb.INSERT
                && change.conflict == Change.Conflict.FAILS
                && !change.lenient
                && isCounted
                && table.triggers().stream()
                        .noneMatch(trigger -> trigger.event() == Table.Event.INSERT && trigger.before());
    }

    /** Returns the key that the database generates, if other tables refer to it and a result surely has it by its name. */
    @Nullable
    Column generatedKey(boolean returned) {
        Column key = table.key().size() == 1 ? table.key().get(0) : null;
        boolean plain = change.returning.isEmpty()
                ? !returned
                : Nodes.split(change.returning, ",").stream().allMatch(item -> item.size() == 1);
        return key != null
                        && key.filling() == Column.Filling.COUNTER
                        && plain
                        && insertsEveryRow()
                        && !table.cascades().isEmpty()
                ? key
                : null;
    }

    /** Returns every table that it may change. */
    Set<String> tables() {
        Set<String> tables = new HashSet<>(deleteReaches);
        tables.add(table.name());
        updateReaches.values().forEach(tables::addAll);
        return tables;
    }

    /** Adds changes that cover any number of runs. */
    void addAnyRows(Collection<RowChange> into) {
        if (change.verb == Change.Verb.INSERT && change.conflict == Change.Conflict.FAILS) {
            into.add(new RowChange(table.name(), keyKind, null, Row.UNKNOWN, null));
        } else {
            tables().forEach(name -> into.add(RowChange.ofTable(name)));
        }
    }

    /** Adds the changes of one run, from what the statement itself says. */
    void addChanges(Execution execution, Collection<RowChange> into) {
        if (change.verb == Change.Verb.INSERT) {
            addInserts(execution, into);
            return;
        }
        List<Object[]> combinations = anchor.combinations(execution);
        for (Object[] combination : combinations != null ? combinations : Collections.singletonList(new Object[0])) {
            Map<String, Object> before = new HashMap<>();
            for (int i = 0; i < combination.length; i++) {
                Column column = anchor.columns().get(i);
                put(before, column, combination[i] == Value.Special.NULL ? null : Row.keep(column, combination[i]));
            }
            addChange(before, Set.of(), execution, into);
        }
    }

    /**
     * Adds the update or delete of a row.
     *
     * @param unchanged the columns that are set to the values that they have
     */
    void addChange(Map<String, Object> before, Set<String> unchanged, Execution execution, Collection<RowChange> into) {
        if (deletes()) {
            into.add(new RowChange(table.name(), keyKind, Row.of(table, before), null, null));
            deleteReaches.forEach(name -> into.add(RowChange.ofTable(name)));
            return;
        }
        Set<String> changed = changing == null ? null : new HashSet<>(changing);
        Map<String, Object> after = new HashMap<>(changed == null ? Map.of() : before);
        if (changed != null) {
            changed.removeAll(unchanged);
            for (String name : changed) {
                Column column = table.columns().get(name);
                Node value = assigned.get(name);
                after.remove(name);
                if (column != null && value != null) {
                    put(after, column, stored(column, Anchor.asSeenBy(column, value, execution.valueAt(value, 0))));
                }
            }
        }
        into.add(new RowChange(table.name(), keyKind, Row.of(table, before), Row.of(table, after), changed));
        updateReaches.forEach((column, reached) -> {
            if (changed == null || changed.contains(column)) {
                reached.forEach(name -> into.add(RowChange.ofTable(name)));
            }
        });
    }

    private void addInserts(Execution execution, Collection<RowChange> into) {
        if (change.rows.isEmpty()) {
            addInsert(Map.of(), Set.of(), execution, into);
        }
        for (List<List<Node>> row : change.rows) {
            List<@Nullable Node> values = new ArrayList<>();
            int folded = 1;
            for (List<Node> expression : row) {
                Node value = Conditions.value(expression);
                values.add(value);
                folded = value == null
                        ? folded
                        : execution.text().valuesAt(value).size();
            }
            if (folded > Write.MOST_ROWS || row.size() != insertedColumns.size()) {
                addInsert(Map.of(), Set.of(), execution, into);
                continue;
            }
            for (int element = 0; element < folded; element++) {
                addInsert(values, element, execution, into);
            }
        }
    }

    private void addInsert(List<@Nullable Node> values, int element, Execution execution, Collection<RowChange> into) {
        Map<String, Object> row = new HashMap<>();
        Set<String> generated = new HashSet<>();
        for (Column column : table.columns().values()) {
            int position = insertedColumns.indexOf(column.name());
            Node value = position < 0 ? null : values.get(position);
            if (value != null) {
                put(row, column, stored(column, Anchor.asSeenBy(column, value, execution.valueAt(value, element))));
            } else if (position < 0 && column.filling() == Column.Filling.COUNTER) {
                generated.add(column.name());
            } else if (position < 0 && defaultsAreKnown) {
                put(row, column, stored(column, literalOf(column.defaultValue())));
            }
        }
        row.keySet().removeAll(setOnInsert);
        generated.removeAll(setOnInsert);
        addInsert(row, generated, execution, into);
    }

    /** Adds an insert, in which the {@code generated} columns get a new number, and what it does to a row in its way. */
    private void addInsert(
            Map<String, Object> row, Set<String> generated, Execution execution, Collection<RowChange> into) {
        into.add(new RowChange(table.name(), keyKind, null, Row.of(table, row), null));
        if (change.conflict == Change.Conflict.FAILS) {
            return;
        }
        // The row that is in the way has the new row's values in some unique key.
        List<Set<String>> keys = new ArrayList<>(
                change.conflictColumns.isEmpty() ? table.uniques() : Set.of(Set.copyOf(change.conflictColumns)));
        if (change.conflictColumns.isEmpty() && table.is(Table.Trait.OTHER_UNIQUES)) {
            keys.add(Set.of());
        }
        for (Set<String> key : keys) {
            Map<String, Object> before = new HashMap<>(row);
            before.keySet().retainAll(key);
            before.values().removeIf(value -> value == Value.Special.NULL);
            if (keys.size() == 1 || Collections.disjoint(key, generated)) {
                addChange(before, Set.of(), execution, into);
            }
        }
    }

    private static Object literalOf(@Nullable String sql) {
        Matcher literal = LITERAL.matcher(sql == null ? "null" : sql);
        if (!literal.matches()) {
            return Value.Special.UNCERTAIN;
        } else if (literal.group(3) != null) {
            return literal.group(3).equalsIgnoreCase("true") || literal.group(3).contains("1");
        }
        return literal.group(1) != null
                ? literal.group(1)
                : literal.group(2) != null ? Long.valueOf(literal.group(2)) : Value.Special.NULL;
    }

    /** Returns what a row keeps of a value that is written, or null if the database may store another. */
    private static @Nullable Object stored(Column column, Object value) {
        Object kept = Row.keep(column, value);
        boolean counter = column.filling() == Column.Filling.COUNTER;
        if (kept == Value.Special.NULL) {
            return column.nullable() && !counter ? kept : null;
        } else if (kept instanceof Row.Text text) {
            return text.text().length() <= column.most() ? kept : null;
        } else if (kept instanceof String token && column.type() == ValueType.INTEGER) {
            BigInteger number = new BigInteger(token);
            boolean fits = number.bitLength() < Long.SIZE
                    && number.longValue() >= column.least()
                    && number.longValue() <= column.most();
            return fits && !(counter && number.signum() == 0) ? kept : null;
        }
        return kept;
    }

    private static void put(Map<String, Object> row, Column column, @Nullable Object kept) {
        if (kept != null) {
            row.put(column.name(), kept);
        }
    }
}
