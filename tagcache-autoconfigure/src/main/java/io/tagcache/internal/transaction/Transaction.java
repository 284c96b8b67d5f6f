package io.tagcache.internal.transaction;

import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * What one database transaction has done to the cache. None of it is shared before the commit: evictions only hide
 * entries from the transaction itself, and its loads and writes are staged here.
 */
public final class Transaction {

    /** Past this, a long transaction's loads are not kept and its writes only evict. */
    private static final long MOST_STAGED_BYTES = 64L << 20;

    private static final int BYTES_PER_ENTRY = 512;

    private static final int NEVER = Integer.MAX_VALUE;
    private static final CompletableFuture<?> NO_WAIT = CompletableFuture.completedFuture(true);

    private final TransactionHost host;
    private final @Nullable Transaction enclosing;
    private final int enclosingMark;
    private final @Nullable EnclosingLoad load;

    // Most transactions only have hits, so these are made when they are first added to.

    /** For each evicted tag id, and for each tag as its user wrote it, the mark at which it was last evicted. */
    private Map<String, Integer> evicted = Collections.emptyMap();

    private Map<String, Integer> evictedTags = Collections.emptyMap();
    private Map<EntryKey, Marked> staged = Collections.emptyMap();
    private Set<String> intended = Collections.emptySet();
    private List<Intent> intents = Collections.emptyList();
    private boolean used;
    private boolean makesValues;
    private long stagedBytes;
    private int mark;
    private int rolledBackAt;
    private int resumedAt = NEVER;
    private volatile boolean commitSent;
    private @Nullable Outcome outcome;
    private volatile Stamp start;
    private volatile boolean serializable;
    private volatile boolean evicts;
    private volatile boolean committing;

    /**
     * Begins a transaction.
     *
     * @param start the log's position before it began, since it may read data that old
     * @param enclosing a transaction on another resource that goes on around this one. Its uncommitted data can be read
     *     and written from here, so loads wait for its commit too, and evictions are repeated then.
     * @param load the load that it runs in, which may return what it read here even if that is undone
     */
    Transaction(TransactionHost host, Stamp start, @Nullable Transaction enclosing, @Nullable EnclosingLoad load) {
        this.host = host;
        this.start = enclosing == null ? start : start.min(enclosing.start);
        this.enclosing = enclosing;
        this.enclosingMark = enclosing == null ? 0 : enclosing.mark();
        this.load = load;
    }

    /**
     * Returns a stand-in for code that may or may not be working in this transaction. It evicts at once and again with
     * this one, and shares nothing.
     */
    Transaction beside() {
        Transaction standIn = new Transaction(host, Stamp.NONE, this, null);
        standIn.outcome = Outcome.UNKNOWN;
        return standIn;
    }

    /** Under READ UNCOMMITTED it reads what others may roll back, and no eviction would follow that. */
    synchronized void isolatedAt(@Nullable Integer level) {
        if (level != null && level == TransactionDefinition.ISOLATION_READ_UNCOMMITTED) {
            start = Stamp.NONE;
            dropValues();
        } else if (level != null && level == TransactionDefinition.ISOLATION_SERIALIZABLE) {
            serializable = true;
        }
    }

    /** Returns whether its cached methods must run. The database can order a serializable transaction only by reads that it sees. */
    public boolean readsDatabase() {
        return serializable || (enclosing != null && enclosing.readsDatabase());
    }

    /** Returns whether what it has read may reach the cache. */
    synchronized boolean mayShareReads() {
        return load != null || makesValues;
    }

    /** What ran while it was suspended is not undone with it, and any later eviction may be for that. */
    synchronized void resumed() {
        resumedAt = Math.min(resumedAt, mark);
    }

    /** If the reply to a commit is lost, Spring rolls back and reports a rollback, though the commit may stand. */
    void sendingCommit() {
        commitSent = true;
    }

    private void use() {
        if (!used) {
            used = true;
            evicted = new HashMap<>();
            evictedTags = new LinkedHashMap<>();
            staged = new LinkedHashMap<>();
            intended = new HashSet<>();
            intents = new ArrayList<>();
        }
    }

    private void spoilLoad() {
        if (load != null) {
            load.spoil();
        }
    }

    public Stamp start() {
        return start;
    }

    /** Returns how far it has got, to a caller that begins to make a value. */
    public synchronized int mark() {
        makesValues = true;
        return mark;
    }

    /** Sends an intent for ids that the transaction will evict, without waiting. Returns false if the transaction is over. */
    public synchronized boolean intend(Collection<String> ids) {
        if (outcome != null) {
            return false;
        }
        use();
        List<String> added = new ArrayList<>(ids);
        added.removeIf(id -> !intended.add(id));
        if (!added.isEmpty()) {
            intents.add(host.intend(added));
        }
        return true;
    }

    /** Returns a future that completes when the intents so far are recorded. Mostly they are by the time of the commit. */
    public synchronized CompletableFuture<?> intentsRecorded() {
        return intents.isEmpty()
                ? NO_WAIT
                : CompletableFuture.allOf(intents.stream()
                        .map(Intent::recorded)
                        .filter(recorded -> !recorded.isDone())
                        .toArray(CompletableFuture[]::new));
    }

    /** Returns what the commit must wait for. Evictions that come later must wait for their intents themselves. */
    CompletableFuture<?> prepareCommit() {
        committing = true;
        return intentsRecorded();
    }

    public boolean isCommitting() {
        return committing;
    }

    public synchronized boolean hasCommitted() {
        return outcome == Outcome.COMMITTED;
    }

    /** Returns false if the transaction is over, so that the eviction is due now. */
    public synchronized boolean evictLater(Collection<String> ids, Collection<String> tags) {
        for (Transaction each = this; each != null; each = each.enclosing) {
            each.intend(ids);
        }
        return evictLater(ids, tags, List.of());
    }

    /** Does the same for ids that have intents already, and closes the given ones after the eviction. */
    public synchronized boolean evictLater(Collection<String> ids, Collection<String> tags, List<Intent> covering) {
        if (enclosing != null) {
            enclosing.evictLater(ids, tags, List.of());
        }
        if (outcome != null) {
            return false;
        }
        use();
        intents.addAll(covering);
        Integer now = ++mark;
        ids.forEach(id -> evicted.put(id, now));
        tags.forEach(tag -> evictedTags.put(tag, now));
        evicts = true;
        return true;
    }

    /** Returns whether this transaction has evicted the entry, so that it must not be served it. */
    public boolean hides(EntryKey key, Header header) {
        return (evicts && evictedAfter(0, key.id(), header.tags()))
                || (enclosing != null ? enclosing.hides(key, header) : host.mayBeChanged(header));
    }

    /** Returns whether the entry is hidden by changes to entities, which no statement has shown yet. */
    public boolean mayHaveUnsentChanges(Header header) {
        return host.mayBeChanged(header);
    }

    private synchronized boolean evictedAfter(int since, @Nullable String keyId, List<String> tags) {
        if (evicted.getOrDefault(TagIds.EVERYTHING, 0) > since
                || (keyId != null && evicted.getOrDefault(keyId, 0) > since)) {
            return true;
        }
        for (String tag : tags) {
            if (evicted.getOrDefault(tag, 0) > since) {
                return true;
            }
        }
        return false;
    }

    /**
     * Keeps an entry until the commit, unless the transaction has evicted or undone anything that it may rest on. A
     * write also evicts its key.
     *
     * @param began the mark before the value was made
     * @return false if that is now the caller's job: to store a load that has outlived the commit, or to evict the key
     *     of a write that has outlived the transaction
     */
    public synchronized boolean stage(StagedEntry entry, int began) {
        Header header = entry.header();
        // A write has just evicted its own key, which in a scope is also one of its tags.
        List<String> tags = entry.isPut()
                ? header.tags().stream()
                        .filter(Predicate.isEqual(entry.key().unscoped().id()).negate())
                        .toList()
                : header.tags();
        boolean current = began >= rolledBackAt
                && !evictedAfter(began, entry.isPut() ? null : entry.key().id(), tags);
        if (outcome != null) {
            return !entry.isPut() && !(current && outcome == Outcome.COMMITTED && enclosing == null);
        }
        if (entry.isPut()) {
            evictLater(List.of(entry.key().id()), List.of());
        }
        if (current && stagedBytes < MOST_STAGED_BYTES) {
            use();
            entry.fill().entry().forgetReadBack();
            Marked replaced = staged.put(entry.key(), new Marked(entry, mark));
            stagedBytes += weight(entry) - (replaced == null ? 0 : weight(replaced.entry()));
        } else {
            host.discarded(entry);
        }
        return true;
    }

    private static long weight(StagedEntry entry) {
        Header header = entry.header();
        return BYTES_PER_ENTRY + header.size() + 64L * header.tags().size();
    }

    public synchronized @Nullable StagedEntry staged(EntryKey key) {
        Marked found = staged.get(key);
        return found != null
                        && isCurrent(found)
                        && !host.mayBeChanged(found.entry().header())
                ? found.entry()
                : null;
    }

    private boolean isCurrent(Marked found) {
        return !evictedAfter(
                found.mark(), found.entry().key().id(), found.entry().header().tags());
    }

    /** Drops every value, since any may hold what was undone. The evictions stay: one too many does no harm. */
    synchronized void rolledBackToSavepoint() {
        dropValues();
        // Spring does not say on which resource the savepoint was.
        if (enclosing != null) {
            enclosing.rolledBackToSavepoint();
        }
    }

    private void dropValues() {
        rolledBackAt = ++mark;
        staged.values().forEach(dropped -> host.discarded(dropped.entry()));
        staged.clear();
        stagedBytes = 0;
        spoilLoad();
    }

    /** Ends the transaction, and returns the evictions and values that its outcome allows. Only the first call counts. */
    TransactionHost.DeferredWork complete(Outcome how) {
        List<String> ids;
        List<String> tags;
        List<StagedEntry> kept = new ArrayList<>();
        boolean unconfirmed;
        synchronized (this) {
            if (outcome != null) {
                return TransactionHost.DeferredWork.NONE;
            }
            outcome = how;
            if (!used && how == Outcome.COMMITTED) {
                return TransactionHost.DeferredWork.NONE;
            }
            unconfirmed = commitSent && how != Outcome.COMMITTED;
            int undone = how == Outcome.ROLLED_BACK && !commitSent ? resumedAt : 0;
            ids = markedAfter(undone, evicted);
            tags = markedAfter(undone, evictedTags);
            for (Marked each : staged.values()) {
                if (how == Outcome.COMMITTED && isCurrent(each)) {
                    kept.add(each.entry());
                } else {
                    host.discarded(each.entry());
                }
            }
            staged.clear();
        }
        if (how != Outcome.COMMITTED) {
            spoilLoad();
        }
        if (enclosing != null) {
            StagedEntry.loads(kept).forEach(entry -> enclosing.stage(entry, enclosingMark));
        }
        return new TransactionHost.DeferredWork(ids, tags, enclosing == null ? kept : List.of(), intents, unconfirmed);
    }

    private static List<String> markedAfter(int since, Map<String, Integer> marks) {
        List<String> later = new ArrayList<>();
        marks.forEach((name, at) -> {
            if (at > since) {
                later.add(name);
            }
        });
        return later;
    }

    enum Outcome {
        COMMITTED,
        ROLLED_BACK,
        /** It may have committed, so it evicts; it may not have, so it shares nothing. */
        UNKNOWN;

        /** Blocking and reactive synchronizations number their statuses alike. */
        static Outcome of(int status) {
            return switch (status) {
                case TransactionSynchronization.STATUS_COMMITTED -> COMMITTED;
                case TransactionSynchronization.STATUS_ROLLED_BACK -> ROLLED_BACK;
                default -> UNKNOWN;
            };
        }
    }

    private record Marked(StagedEntry entry, int mark) {}
}
