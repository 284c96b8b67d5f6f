package io.tagcache.jdbc.internal.journal.store;

import java.util.ArrayList;
import java.util.List;

/**
 * The SQL for a migration. Each script can be run again.
 *
 * @param install installs the journal, or brings it up to date with the tables
 * @param remove removes all of it
 */
public record Scripts(String install, String remove) {

    public static Scripts of(Dialect dialect, Inventory inventory) {
        List<String> install = new ArrayList<>(dialect.install());
        // A renamed table has taken its triggers along, whose names the table that replaces it may need.
        inventory.tables().stream()
                .filter(table -> !table.hasTriggers() || table.obstacle() != null)
                .forEach(table -> install.addAll(table.remove()));
        inventory.wanted().forEach(table -> install.addAll(table.install()));
        List<String> remove = new ArrayList<>();
        inventory.tables().forEach(table -> remove.addAll(table.remove()));
        remove.addAll(dialect.remove());
        return new Scripts(dialect.script(install), dialect.script(remove));
    }
}
