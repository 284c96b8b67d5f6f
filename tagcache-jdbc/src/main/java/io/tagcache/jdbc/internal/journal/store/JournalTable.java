package io.tagcache.jdbc.internal.journal.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of the application's tables, as the journal sees it.
 *
 * @param obstacle why triggers cannot record its writes, or null if they can
 * @param hasTriggers whether the journal's triggers record every kind of write to it
 * @param columns its columns, in order
 * @param parents the tables that it is a partition of, or inherits from
 * @param changedThrough the tables whose writes can change it without firing its own triggers
 * @param install the statements that give it today's triggers, whatever it has now
 * @param isUpToDate whether those statements would change nothing
 * @param remove the statements that drop the triggers that it has
 */
public record JournalTable(
        TableName name,
        @Nullable String obstacle,
        boolean hasTriggers,
        List<String> columns,
        List<TableName> parents,
        List<TableName> changedThrough,
        List<String> install,
        boolean isUpToDate,
        List<String> remove) {}
