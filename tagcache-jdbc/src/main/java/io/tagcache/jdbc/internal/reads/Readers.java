package io.tagcache.jdbc.internal.reads;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.jdbc.internal.database.Metadata;
import io.tagcache.jdbc.internal.journal.Journals;
import io.tagcache.jdbc.internal.link.WatchList;
import io.tagcache.jdbc.internal.report.SqlReport;
import io.tagcache.jdbc.internal.rules.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.ResourceHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds who may be given what a statement reads: the thread's loads, and what keeps data for later ones. */
public final class Readers {

    private static final String JPA = "org.springframework.orm.jpa.EntityManagerHolder";

    private final WatchList watchList;
    private final SqlReport report;
    private final Journals journals;
    private final Map<Object, Holder> holders = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<Object, Holder>build()
            .asMap();

    public Readers(WatchList watchList, SqlReport report, Journals journals) {
        this.journals = journals;
        this.watchList = watchList;
        this.report = report;
    }

    /** Returns the collector for a load that begins on this thread, with what the thread has read and still holds. */
    public TagSource.Reads beginLoad() {
        ReadSet reads = new ReadSet(watchList, report, journals);
        holders().forEach(holder -> holder.reads.copyTo(reads, watchList));
        return reads;
    }

    /** Declares what a query's loads will depend on. Returns null if nothing needs to know of the query. */
    public @Nullable Query prepare(Plan plan, Metadata metadata) {
        Load load = CurrentLoad.ofCaller();
        List<Holder> open = holders();
        if (load == null && open.isEmpty()) {
            return null;
        }
        List<ReadSet> certain = readsOf(load);
        // What a load of the thread's own reads reaches other loads through its entry.
        List<Load.Guess> guesses = load == null || load.reads() != null ? List.of() : load.guesses();
        Query query = new Query(plan, metadata, load, certain, guesses, open, watchList);
        if (load != null && query.isUnderstood() && !(certain.isEmpty() && guesses.isEmpty())) {
            boolean wait = !certain.isEmpty() || guesses.stream().anyMatch(Load.Guess::likely);
            if (!plan.watches().isEmpty() && watchList.since(plan.watches()) == null) {
                load.waitsForResource(true);
                watchList.declare(plan.watches(), wait);
                load.waitsForResource(false);
            }
        }
        return query;
    }

    /**
     * Notes a write to some tables, or to any. A load that writes, and a persistence context, may now hold what no query
     * has read, such as an inserted row. What a load leaves to another thread, such as an audit row, is not in its result.
     */
    public void wrote(@Nullable Set<String> tables, boolean understood) {
        Load load = CurrentLoad.get();
        List<ReadSet> own = readsOf(load);
        if (load != null && !own.isEmpty() && own.get(0).thread.equals(Thread.currentThread())) {
            own.forEach(ReadSet::wrote);
        }
        long now = System.nanoTime();
        for (Holder holder : holders()) {
            if (!understood) {
                holder.reads.addUnknown();
            } else if (tables == null) {
                holder.reads.addAnything(now);
            } else {
                holder.reads.addTables(tables, now);
            }
        }
    }

    /** Is told that this thread was given data that no query has read. */
    public void readUnseen() {
        readsOf(CurrentLoad.ofCaller()).forEach(ReadSet::addUnseen);
        holders().forEach(holder -> holder.reads.addAnything(System.nanoTime()));
    }

    @SuppressWarnings("unchecked") // A load has no reads but those that beginLoad gave it.
    private static List<ReadSet> readsOf(@Nullable Load load) {
        return load == null ? List.of() : (List<ReadSet>) (List<?>) load.collectReads(new ArrayList<>(2));
    }

    /** Returns what Spring has bound to this thread and may give data again with no SQL. A connection does not. */
    private List<Holder> holders() {
        List<Holder> found = List.of();
        for (Object resource :
                TransactionSynchronizationManager.getResourceMap().values()) {
            if (resource instanceof ResourceHolder && !(resource instanceof ConnectionHolder)) {
                found = found.isEmpty() ? new ArrayList<>(2) : found;
                found.add(holders.computeIfAbsent(
                        resource,
                        key -> new Holder(
                                new HeldReads(), !key.getClass().getName().equals(JPA))));
            }
        }
        return found;
    }

    /**
     * A resource that keeps data.
     *
     * @param keepsResults whether it may answer a whole query, as MyBatis does. A persistence context keeps only rows.
     */
    record Holder(HeldReads reads, boolean keepsResults) {}
}
