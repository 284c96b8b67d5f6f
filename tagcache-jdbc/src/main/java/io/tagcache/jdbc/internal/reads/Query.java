package io.tagcache.jdbc.internal.reads;

import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.database.Metadata;
import io.tagcache.jdbc.internal.link.Secrets;
import io.tagcache.jdbc.internal.link.WatchList;
import io.tagcache.jdbc.internal.rules.Parameters;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.rules.Read;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A query that is about to run, and all that may be given its result. */
public final class Query {

    private final Plan plan;
    private final Metadata metadata;
    private final @Nullable Load load;
    private final List<ReadSet> certain;
    private final List<Load.Guess> guesses;
    private final List<Readers.Holder> holders;
    private final WatchList watchList;

    Query(
            Plan plan,
            Metadata metadata,
            @Nullable Load load,
            List<ReadSet> certain,
            List<Load.Guess> guesses,
            List<Readers.Holder> holders,
            WatchList watchList) {
        this.plan = plan;
        this.metadata = metadata;
        this.load = load;
        this.certain = certain;
        this.guesses = guesses;
        this.holders = holders;
        this.watchList = watchList;
    }

    /** Returns whether its tags can be told. If they cannot, the metadata is being read again. */
    boolean isUnderstood() {
        return metadata.isKnown() && (!plan.namesUnknown() || metadata.problem() != null);
    }

    /** Records the query, and returns the read that is to be shown its rows, if a load needs that. */
    public @Nullable Read run(Parameters parameters, Context context) {
        boolean forLoads = !certain.isEmpty() || !guesses.isEmpty();
        Read read = isUnderstood() && (forLoads || !watchList.isSurelyEmpty()) ? plan.read(parameters) : null;
        Doubt doubt = Doubts.about(plan, metadata, context.readsUncommitted());
        long snapshotAt = context.snapshotAt();
        for (Readers.Holder holder : holders) {
            if (isUnderstood()) {
                holder.reads().add(plan, read, snapshotAt);
            } else {
                holder.reads().addUnknown();
            }
            if (doubt != null && holder.keepsResults() && !plan.locks()) {
                holder.reads().add(doubt);
            }
        }
        if (!forLoads) {
            return null;
        }
        Seen seen = new Seen(read, snapshotAt, context.seesOwnWrites(plan));
        for (ReadSet reads : certain) {
            add(seen, reads, context.ageFor(reads.begunAt));
        }
        if (load != null) {
            tell(load, doubt, seen, context.routes(), context.settings(), context.chosenByLoads());
        }
        if (!guesses.isEmpty()) {
            guess(seen, doubt, context);
        }
        return read;
    }

    private void add(Seen seen, ReadSet reads, @Nullable Stamp age) {
        if (seen.read == null || seen.ownWrites) {
            reads.spoil();
            return;
        }
        reads.add(plan, seen.read);
        if (!plan.watches().isEmpty()) {
            reads.requireWatched(watchList.since(plan.watches()), seen.snapshotAt);
        }
        if (age != null) {
            reads.asOf(age);
        }
    }

    /** Tells a load what holds whether or not its tags are derived. Spring's transaction keeps its own loads to itself. */
    private static void tell(
            Load to,
            @Nullable Doubt doubt,
            Seen seen,
            Map<String, Object> routes,
            Map<String, String> settings,
            Set<String> chosen) {
        if (doubt != null) {
            to.doubt(doubt);
        }
        if (seen.ownWrites && !TransactionSynchronizationManager.isActualTransactionActive()) {
            to.spoil();
        }
        routes.forEach((name, key) -> to.readUnder(name, key, String.valueOf(key), chosen.contains(name)));
        settings.forEach((name, value) -> to.readUnder(name, Secrets.digest(value), value, chosen.contains(name)));
    }

    /**
     * Counts the query for the loads that its thread may be working for. It is not for one that is younger than its
     * transaction. A transaction that goes on to write reads for that write, and would only evict what it had tagged.
     */
    private void guess(Seen seen, @Nullable Doubt doubt, Context context) {
        Map<String, Object> routes = context.routes();
        Map<String, String> settings = context.settings();
        List<Load.Guess> possible = guesses.stream()
                .filter(guess -> guess.load().reads() instanceof ReadSet reads && context.ageFor(reads.begunAt) == null)
                .toList();
        Runnable count = () -> {
            for (Load.Guess guess : possible) {
                ReadSet reads = (ReadSet) Objects.requireNonNull(guess.load().reads());
                add(seen, reads, null);
                if (guess.likely()) {
                    tell(
                            guess.load(),
                            doubt == null ? null : Doubts.onAnotherThread(doubt),
                            seen,
                            routes,
                            settings,
                            Set.of());
                } else if (doubt != null) {
                    reads.spoil();
                }
            }
        };
        if (TransactionSynchronizationManager.isActualTransactionActive()
                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            context.unlessTransactionWrites(count);
        } else {
            count.run();
        }
    }

    private record Seen(@Nullable Read read, long snapshotAt, boolean ownWrites) {}

    /** What a query sees, given the state of its connection. */
    public interface Context {

        /** Returns the time, on the monotonic clock, before which every commit is visible to it. */
        long snapshotAt();

        /** Returns how old its data may be if its transaction is older than a load, or else null. */
        @Nullable
        Stamp ageFor(long loadBegunAt);

        boolean readsUncommitted();

        boolean seesOwnWrites(Plan query);

        /** Returns the lookup keys that led to the connection, by the names of their scopes. */
        Map<String, Object> routes();

        /** Returns what has been set on the connection, by the names of the scopes. */
        Map<String, String> settings();

        /** Returns the names of the routes and settings that were chosen while a cached method ran. */
        Set<String> chosenByLoads();

        /** Runs an action when its transaction ends, unless that has written. */
        void unlessTransactionWrites(Runnable action);
    }
}
