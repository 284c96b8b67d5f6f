package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.database.Database;
import io.tagcache.jdbc.internal.database.Databases;
import io.tagcache.jdbc.internal.journal.store.Dialect;
import io.tagcache.jdbc.internal.journal.store.Inventory;
import io.tagcache.jdbc.internal.journal.store.Scripts;
import io.tagcache.jdbc.internal.journal.store.UnsupportedDatabaseException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the endpoint shows of one data source's journal.
 *
 * @param inUse whether this node empties a journal there
 * @param uncovered the tables whose writes are not all recorded, each with the reason
 * @param install the SQL that installs the journal, or brings it up to date
 * @param remove the SQL that removes it
 */
public record JournalReport(
        String name,
        boolean inUse,
        List<String> problems,
        Map<String, String> uncovered,
        @Nullable String install,
        @Nullable String remove) {

    static List<JournalReport> of(
            Databases databases, Function<Database, @Nullable Journal> journals, Predicate<String> ignored) {
        List<CompletableFuture<JournalReport>> reports = databases.all().stream()
                .sorted(Comparator.comparing(Database::name))
                .map(database -> CompletableFuture.supplyAsync(
                        () -> read(database, journals.apply(database), ignored), databases::inBackground))
                .toList();
        return reports.stream().map(CompletableFuture::join).toList();
    }

    private static JournalReport read(Database database, @Nullable Journal journal, Predicate<String> ignored) {
        String problem;
        try (Connection connection = database.connect()) {
            Dialect dialect = Dialect.of(connection);
            Set<String> schemas = new HashSet<>(dialect.schemasWithTriggers(connection));
            schemas.addAll(journal == null ? Set.of() : journal.schema.schemas());
            Inventory inventory = dialect.inventory(connection, schemas, ignored);
            Scripts scripts = Scripts.of(dialect, inventory);
            Map<String, String> uncovered = new TreeMap<>();
            inventory.gaps().forEach((table, reason) -> uncovered.put(table.toString(), reason));
            List<String> problems = journal == null ? List.of() : journal.problems();
            return new JournalReport(
                    database.name(), journal != null, problems, uncovered, scripts.install(), scripts.remove());
        } catch (UnsupportedDatabaseException e) {
            problem = String.valueOf(e.getMessage());
        } catch (SQLException e) {
            // A driver's message may hold the URL, with its password.
            problem = "The database cannot be read (SQL state " + e.getSQLState() + ").";
        }
        return new JournalReport(database.name(), journal != null, List.of(problem), Map.of(), null, null);
    }
}
