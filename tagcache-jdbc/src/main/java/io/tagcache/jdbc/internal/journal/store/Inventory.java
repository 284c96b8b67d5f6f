package io.tagcache.jdbc.internal.journal.store;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tables in the schemas that an application uses, and which of them the journal covers. */
public final class Inventory {

    /** A migration tool holds locks on its own tables while it runs the script that installs the journal. */
    private static final Set<String> NEVER_RECORDED = Set.of(
            "tagcache_journal",
            "tagcache_journal_state",
            "flyway_schema_history",
            "databasechangelog",
            "databasechangeloglock");

    private final Map<TableName, JournalTable> tables = new LinkedHashMap<>();
    private final Map<TableName, String> gaps = new LinkedHashMap<>();
    private final Map<String, TableName> gapsByName = new HashMap<>();
    private final List<JournalTable> wanted = new ArrayList<>();
    private final List<TableName> withoutTriggers = new ArrayList<>();
    private final Set<String> schemas;
    private final boolean hasJournalTables;
    private final boolean isInstalled;
    private final boolean recordsCascades;
    private final String fingerprint;

    /**
     * Works out what is covered.
     *
     * @param isInstalled whether the routine that the triggers need exists
     * @param fingerprint differs after any DDL that can change what a query returns, or what the triggers record
     * @param ignored tests the name, in lower case, of a table that needs no triggers
     */
    Inventory(
            Set<String> schemas,
            Collection<JournalTable> all,
            boolean isInstalled,
            boolean recordsCascades,
            String fingerprint,
            Predicate<String> ignored) {
        this.schemas = Set.copyOf(schemas);
        this.hasJournalTables =
                all.stream().anyMatch(table -> table.name().name().equals("tagcache_journal_state"));
        this.isInstalled = isInstalled;
        this.recordsCascades = recordsCascades;
        this.fingerprint = fingerprint;
        all.forEach(table -> tables.put(table.name(), table));
        Map<TableName, List<TableName>> dependants = new HashMap<>();
        for (JournalTable table : all) {
            String name = table.name().name().toLowerCase(Locale.ROOT);
            if (NEVER_RECORDED.contains(name) || ignored.test(name)) {
                continue;
            }
            if (table.obstacle() != null) {
                gaps.put(table.name(), table.obstacle());
                continue;
            }
            wanted.add(table);
            if (!table.hasTriggers()) {
                withoutTriggers.add(table.name());
                gaps.put(table.name(), "it lacks the journal's triggers");
            }
            for (TableName other : table.changedThrough()) {
                dependants.computeIfAbsent(other, key -> new ArrayList<>()).add(table.name());
            }
        }
        Deque<TableName> uncovered = new ArrayDeque<>(gaps.keySet());
        dependants.keySet().stream().filter(name -> !tables.containsKey(name)).forEach(uncovered::add);
        for (TableName cause = uncovered.poll(); cause != null; cause = uncovered.poll()) {
            for (TableName dependant : dependants.getOrDefault(cause, List.of())) {
                if (gaps.putIfAbsent(dependant, "writes to " + cause + " change it, and are not recorded") == null) {
                    uncovered.add(dependant);
                }
            }
        }
        gaps.keySet().forEach(name -> gapsByName.putIfAbsent(name.name().toLowerCase(Locale.ROOT), name));
    }

    /** Returns the schemas that were looked at. */
    public Set<String> schemas() {
        return schemas;
    }

    public @Nullable JournalTable table(TableName name) {
        return tables.get(name);
    }

    public Collection<JournalTable> tables() {
        return tables.values();
    }

    /** Returns the tables that should have triggers. */
    public List<JournalTable> wanted() {
        return wanted;
    }

    /** Returns those of them that lack one. */
    public List<TableName> withoutTriggers() {
        return withoutTriggers;
    }

    /** Returns the tables whose writes may go unrecorded, each with the reason. */
    public Map<TableName, String> gaps() {
        return gaps;
    }

    /** Returns one of those tables that has a name in lower case, in any schema. */
    public @Nullable TableName gapNamed(String name) {
        return gapsByName.get(name);
    }

    public boolean hasJournalTables() {
        return hasJournalTables;
    }

    public boolean isInstalled() {
        return isInstalled;
    }

    /** Returns whether what a foreign key changes fires triggers. */
    public boolean recordsCascades() {
        return recordsCascades;
    }

    public String fingerprint() {
        return fingerprint;
    }
}
