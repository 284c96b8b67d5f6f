package io.tagcache.jdbc.internal.tags;

import io.tagcache.internal.core.DerivedTags;
import io.tagcache.internal.store.Intent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The writes of one connection that have not been evicted for good, with the intents that cover them. */
final class PendingWrites {

    final Changes changes = new Changes();

    private final SqlTagSource source;
    private final List<Intent> intents = new ArrayList<>(2);
    private int intended;

    PendingWrites(SqlTagSource source) {
        this.source = source;
    }

    /** Sends an intent if the changes have reached another table, without waiting, and returns whether they have. */
    boolean intend() {
        DerivedTags cache = source.link.get();
        int extent = changes.extent();
        if (cache == null || extent == intended) {
            return false;
        }
        intended = extent;
        intents.add(cache.intend(changes.tableTags()));
        return true;
    }

    /** Returns once other nodes would evict the changes if this one died. */
    void awaitIntents() {
        intend();
        intents.forEach(intent -> intent.recorded().join());
    }

    /** Evicts changes that may have been committed just now, and that may still be part of an open transaction. */
    void evictAndKeep(boolean mayLandLater) {
        evict(List.of(), mayLandLater);
    }

    /** Evicts the changes, and ends their intents. */
    void evict(boolean mayLandLater) {
        evict(intents, mayLandLater);
    }

    /** Does the same, but leaves it to Spring's transaction if that is committing, so that it evicts only once. */
    void evictAtCommit(boolean mayLandLater) {
        DerivedTags cache = source.link.get();
        List<Intent> closing = new ArrayList<>(intents);
        closing.add(0, new Intent(CompletableFuture.completedFuture(true), this::checkSchema));
        if (cache != null && !changes.changesSchema() && cache.evictWithCommit(changes.tags(), closing)) {
            changes.countIn(source.report);
        } else {
            evict(mayLandLater);
        }
    }

    private void evict(List<Intent> closing, boolean mayLandLater) {
        if (changes.changesSchema()) {
            source.schemaChanged();
        }
        changes.countIn(source.report);
        List<String> tags = changes.tags();
        DerivedTags cache = source.link.getOrOwe(tags);
        if (cache != null) {
            cache.evict(tags, closing, mayLandLater);
            checkSchema();
        }
    }

    /**
     * Once an eviction has returned, this node has heard of all DDL that was logged before it. Any that is logged later
     * evicts everything, and so covers these changes, however far they reached.
     */
    private void checkSchema() {
        DerivedTags cache = source.link.get();
        if (cache != null && changes.restOnOutdatedSchema()) {
            source.report.evictedEverything();
            cache.evict(List.of(SqlTags.ALL), List.of(), false);
        }
    }

    /** Ends the intents of changes that were undone. */
    void discard() {
        intents.forEach(Intent::close);
    }
}
