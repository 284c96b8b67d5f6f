package io.tagcache.jdbc.internal.writes;

import io.tagcache.jdbc.internal.database.Metadata;
import io.tagcache.jdbc.internal.report.Cause;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.rules.RowChange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What some writes have changed. Its size does not grow with the number of rows. */
public final class Changes {

    /** Past this many changed rows of one table, or of all tables, a table is evicted in their place. */
    private static final int MOST_ROWS_OF_TABLE = 2000;

    private static final int MOST_ROWS = 10_000;

    private static final Cause REPEATED = new Cause("a transaction that may have committed more than once", null);

    private final Map<String, OfTable> tables = new LinkedHashMap<>(4);

    /** The oldest metadata of each database that the changes were worked out from. */
    private final List<Metadata> restsOn = new ArrayList<>(1);

    private @Nullable Cause anything;
    private boolean schema;
    private boolean transactional = true;
    private boolean counted;
    private int rows;

    /** Returns the changes of a write about which nothing is known. */
    public static Changes ofAnything(String statement, String reason) {
        Changes changes = new Changes();
        changes.anything = new Cause(statement, reason);
        return changes;
    }

    /** Returns the changes of an unknown update, insert or delete of one table, with all that it may set off. */
    public static Changes ofAnyRow(String table, Metadata metadata) {
        Changes changes = new Changes();
        changes.reach(metadata.plans().ofAnyWrite(table), metadata, false);
        return changes;
    }

    /**
     * Notes the tables that a statement writes, and returns whether any is new.
     *
     * @param byRow whether its rows are going to be added. If not, any row may change.
     */
    public boolean reach(Plan plan, Metadata metadata, boolean byRow) {
        if (!plan.writes()) {
            return false;
        }
        int before = tables.size();
        boolean wasAnything = anything != null;
        restOn(metadata);
        schema |= plan.changesSchema();
        transactional &= plan.isTransactional();
        // Without a catalogue, any table may have a trigger.
        if (anything == null && (plan.writesAnything() || !metadata.isKnown())) {
            anything = metadata.isKnown() ? Cause.of(plan) : new Cause(plan.shown(), "the metadata was not known");
        }
        for (String table : plan.tablesWritten()) {
            OfTable changed = of(table);
            if (!byRow) {
                changed.coverWhole(Cause.of(plan));
            }
        }
        return tables.size() > before || wasAnything != (anything != null);
    }

    public void add(Plan plan, List<RowChange> changes) {
        add(Cause.of(plan), changes);
    }

    public void add(Cause cause, List<RowChange> changes) {
        changes.forEach(change -> of(change.table()).add(change, cause));
    }

    public void add(Changes other) {
        reach(other);
        other.forEach((change, cause) -> of(change.table()).add(change, cause));
    }

    /** Notes what other changes reach, but not their rows. */
    void reach(Changes other) {
        other.restsOn.forEach(this::restOn);
        other.tables.keySet().forEach(this::of);
        anything = anything == null ? other.anything : anything;
        schema |= other.schema;
        transactional &= other.transactional;
    }

    /** Forgets the rows, so that evicting the changes again and again takes a constant time. */
    void coarsen() {
        tables.values().forEach(table -> table.coverWhole(REPEATED));
    }

    /** Notes metadata that changes are worked out from. */
    @SuppressWarnings("ReferenceEquality")
    public void restOn(Metadata metadata) {
        if (restsOn.stream()
                .noneMatch(known -> known.plans() == metadata.plans() && known.outdated() == metadata.outdated())) {
            restsOn.add(metadata);
        }
    }

    private OfTable of(String table) {
        return tables.computeIfAbsent(table, OfTable::new);
    }

    public boolean isEmpty() {
        return anything == null && tables.isEmpty();
    }

    /** Returns the tables that it reaches, or null if it may reach any. */
    public @Nullable Set<String> tables() {
        return anything == null ? tables.keySet() : null;
    }

    /** Returns whether the metadata of its databases was known. */
    public boolean isUnderstood() {
        return restsOn.stream().allMatch(Metadata::isKnown);
    }

    @Nullable
    Cause causeOfAnything() {
        return anything;
    }

    /** Returns true only the first time, since changes that may still be being made are evicted more than once. */
    boolean countOnce() {
        boolean first = !counted;
        counted = true;
        return first;
    }

    public boolean changesSchema() {
        return schema;
    }

    /** Returns false if some of it takes effect at once, whatever becomes of its transaction. */
    public boolean isTransactional() {
        return transactional;
    }

    /** Returns whether the changes may have reached further than was thought, through a new trigger or foreign key. */
    boolean restOnOutdatedSchema() {
        return anything == null && restsOn.stream().anyMatch(Metadata::isOutdated);
    }

    void forEach(BiConsumer<RowChange, Cause> action) {
        tables.values().forEach(table -> table.changes.forEach(action));
    }

    private final class OfTable {

        final String name;
        final Map<RowChange, Cause> changes = new LinkedHashMap<>(4);
        boolean whole;

        OfTable(String name) {
            this.name = name;
        }

        void add(RowChange change, Cause cause) {
            if (change.isWholeTable() || changes.size() >= MOST_ROWS_OF_TABLE || rows >= MOST_ROWS) {
                coverWhole(cause);
            } else if (!whole && changes.put(change, cause) == null) {
                rows++;
            }
        }

        void coverWhole(Cause cause) {
            if (!whole) {
                whole = true;
                rows -= changes.size();
                changes.clear();
                changes.put(RowChange.ofTable(name), cause);
            }
        }
    }
}
