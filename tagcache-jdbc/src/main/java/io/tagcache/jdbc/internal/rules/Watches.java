package io.tagcache.jdbc.internal.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the readers of all nodes have declared that they depend on. Writers evict nothing else. It is immutable. */
public final class Watches {

    /** The name that a reader declares if any write concerns it. */
    public static final String ANYTHING = "*";

    /** Stands in for watches that are not known. It gives tags that cover any reader. */
    public static final Watches ALL = new Watches(Set.of(ANYTHING), false);

    private final Map<String, List<Watch>> byTable = new HashMap<>();
    private final boolean anything;
    private final boolean known;

    private Watches(Set<String> names, boolean known) {
        boolean understood = true;
        for (String name : names) {
            Watch watch = Watch.parse(name);
            if (watch != null) {
                byTable.computeIfAbsent(watch.table(), table -> new ArrayList<>())
                        .add(watch);
            } else {
                understood &= name.equals(ANYTHING);
            }
        }
        this.known = known && understood;
        this.anything = names.contains(ANYTHING) || !this.known;
    }

    /** Indexes the names that {@link Plan#watches} and {@link Tags#watchesOf} gave. */
    public static Watches of(Set<String> names) {
        return new Watches(names, true);
    }

    /** Returns the name to declare for {@link Tags#ofTable}. Any other watch of the table implies it. */
    public static String ofTable(String table) {
        return Watch.ofTable(table).name();
    }

    /** Returns whether a change to a table may concern any reader. */
    public boolean watchesTable(String table) {
        return anything || byTable.containsKey(table);
    }

    public boolean isEmpty() {
        return !anything && byTable.isEmpty();
    }

    boolean areKnown() {
        return known;
    }

    boolean watchAnything() {
        return anything;
    }

    List<Watch> on(String table) {
        return byTable.getOrDefault(table, List.of());
    }
}
