package io.tagcache.internal.redis.garbage;

import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.entries.EntryInspector;
import io.tagcache.internal.redis.entries.Promoter;
import io.tagcache.internal.store.Futures;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Counts and lists a tag's entries: those in its set, and this node's young ones. */
public final class TagCensus {
    private static final int FEW_ENTRIES = 2000;
    private static final int LEAST_CANDIDATES = 20;

    private final Promoter promoter;
    private final EntryInspector inspector;

    public TagCensus(Promoter promoter, EntryInspector inspector) {
        this.promoter = promoter;
        this.inspector = inspector;
    }

    /** Returns whether there are so few young entries that looking through them takes no time to speak of. */
    public boolean isQuick() {
        return promoter.waiting().size() <= FEW_ENTRIES;
    }

    public CompletableFuture<Long> count(Pipeline pipeline, String tag) {
        // An entry that was filled again is both waiting and in its sets, so promoting a few makes the count exact.
        if (isQuick()) {
            return promoter.promoteAll().thenCompose(promoted -> TagSets.size(pipeline, tag));
        }
        int young = promoter.waiting().withTag(tag).size();
        return TagSets.size(pipeline, tag).thenApply(listed -> listed + young);
    }

    /** Gives the key ids of some valid entries. */
    public CompletableFuture<List<String>> sample(Pipeline pipeline, String tag, int limit) {
        // The young ones are taken first, because an entry is in its sets before it stops waiting.
        int candidates = Math.max(limit, LEAST_CANDIDATES);
        Set<String> ids = new LinkedHashSet<>(
                promoter.waiting().withTag(tag).stream().limit(candidates).toList());
        return TagSets.sample(pipeline, tag, candidates)
                .thenCompose(listed -> {
                    ids.addAll(listed);
                    return Futures.each(
                            ids,
                            id -> inspector
                                    .validHeader(pipeline, id)
                                    .thenApply(found -> found.filter(
                                                    header -> header.tags().contains(tag))
                                            .map(header -> id)));
                })
                .thenApply(found ->
                        found.stream().flatMap(Optional::stream).limit(limit).toList());
    }
}
