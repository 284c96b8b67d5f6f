package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One run of a statement that writes, or one batch of them. It is not thread-safe. */
public final class Write {

    /** Past this many rows, a change to the table takes their place. */
    public static final int MOST_ROWS = 2000;

    private final SqlText text;
    private final List<TableWrite> writes;
    private final Set<String> rewritten;
    private final List<Execution> runs = new ArrayList<>(1);
    private boolean tooMany;

    /** For each run, the rows that it was about to change. */
    private @Nullable List<List<ImageQuery.Image>> images;

    private boolean locked;

    /** The keys of the rows that it is sure to have inserted. */
    private final Set<String> inserted = ConcurrentHashMap.newKeySet();

    Write(SqlText text, List<TableWrite> writes, Set<String> rewritten) {
        this.text = text;
        this.writes = writes;
        this.rewritten = rewritten;
    }

    /** Adds the statement's one run, or a row of its batch. The parameters may change afterwards. */
    public void add(Parameters parameters) {
        if (runs.size() == MOST_ROWS) {
            tooMany = true;
            runs.clear();
        } else if (!tooMany && !writes.isEmpty()) {
            runs.add(new Execution(text, parameters.copy()));
        }
    }

    private @Nullable ImageQuery imageQuery() {
        return writes.size() == 1 && !runs.isEmpty() ? writes.get(0).imageQuery : null;
    }

    /** Returns whether {@link #readImages} would run a query. */
    public boolean wantsImages(Watches watches, boolean lock) {
        ImageQuery query = imageQuery();
        return query != null && query.isWorthwhile(watches, runs, lock);
    }

    /**
     * Reads the rows that the statement is about to change, if that makes its tags more precise and cannot fail where the
     * statement would not.
     *
     * @param connection the driver's connection, on which the statement runs next
     * @param lock whether to take the statement's own locks now; without them, see {@link #imagedRowTags}
     * @param timeoutSeconds the statement's query timeout, or zero
     * @throws SQLException what the statement would have met, such as a deadlock or a timeout
     */
    public void readImages(Connection connection, Watches watches, boolean lock, int timeoutSeconds)
            throws SQLException {
        ImageQuery query = imageQuery();
        images = null;
        if (query != null && query.isWorthwhile(watches, runs, lock)) {
            images = query.run(connection, watches, runs, lock, timeoutSeconds);
            locked = lock;
        }
    }

    /** Returns the tags of which one is evicted if another writer changes a row that was read without a lock. */
    public Set<String> imagedRowTags() {
        Set<String> tags = new HashSet<>();
        for (List<ImageQuery.Image> ofRun : images == null || locked ? List.<List<ImageQuery.Image>>of() : images) {
            for (ImageQuery.Image image : ofRun) {
                Table table = writes.get(0).table;
                tags.addAll(Tags.ofRow(
                        table.name(),
                        Objects.requireNonNull(Row.of(table, image.values()).key())));
            }
        }
        return tags;
    }

    /**
     * Returns what the statement has changed, unless its plan {@linkplain Plan#writesAnything writes anything}.
     *
     * @param counts the number of rows for each run, negative where it is not known; or null, as after a failure
     */
    public List<RowChange> changes(long @Nullable [] counts) {
        Set<RowChange> changes = new LinkedHashSet<>();
        rewritten.forEach(table -> changes.add(RowChange.ofTable(table)));
        for (TableWrite write : writes) {
            Set<RowChange> own = new LinkedHashSet<>();
            // In a batch, PostgreSQL's driver reports no rows for a statement that returns some.
            boolean counted = counts != null
                    && counts.length == runs.size()
                    && write.isCounted
                    && write.change.returning.isEmpty();
            for (int run = 0; run < runs.size() && own.size() <= MOST_ROWS; run++) {
                addChanges(write, run, counted && counts != null ? counts[run] : -1, own);
            }
            if (write.insertsEveryRow()) {
                noteInserted(
                        own,
                        counted
                                && counts != null
                                && Arrays.stream(counts)
                                        .allMatch(count -> count > 0 || count == Statement.SUCCESS_NO_INFO));
            }
            if (tooMany || runs.isEmpty() || own.size() > MOST_ROWS) {
                write.addAnyRows(changes);
            } else {
                changes.addAll(own);
            }
        }
        return List.copyOf(changes);
    }

    private void noteInserted(Set<RowChange> inserts, boolean succeeded) {
        for (RowChange insert : inserts) {
            insert.inserted = inserted;
            List<String> key = insert.after == null ? null : insert.after.key();
            if (succeeded && key != null) {
                inserted.add(String.join(",", key));
            }
        }
    }

    /**
     * Returns a read that learns an insert's keys from a result that the application asks for, or null if it has no use for
     * them. They spare readers from the inserts of those rows' children.
     *
     * @param returned whether the result is that of the statement's {@code RETURNING}, and not its generated keys
     */
    public @Nullable Read generatedKeys(boolean returned) {
        TableWrite write = writes.size() == 1 && !runs.isEmpty() ? writes.get(0) : null;
        Column key = write == null ? null : write.generatedKey(returned);
        return key == null ? null : new Read(new NewRows.Finder(key, inserted));
    }

    private void addChanges(TableWrite write, int run, long count, Set<RowChange> into) {
        Execution execution = runs.get(run);
        List<ImageQuery.Image> read = images == null ? null : images.get(run);
        if (count == 0) {
            return;
        }
        // A row that came to meet the condition after the images were read shows in the count, unless there can be only
        // one.
        if (read != null
                && (read.size() == count
                        || (read.size() == 1
                                && write.anchor.picksOneRow(write.table)
                                && write.anchor.tokens(execution) != null))) {
            read.forEach(image -> write.addChange(image.values(), image.unchanged(), execution, into));
        } else {
            write.addChanges(execution, into);
        }
    }
}
