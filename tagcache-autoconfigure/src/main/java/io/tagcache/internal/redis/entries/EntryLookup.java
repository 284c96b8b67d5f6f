package io.tagcache.internal.redis.entries;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.MergedReads;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Reads entries and takes load locks, with plain commands. */
public final class EntryLookup {
    private final LocalNode self;
    private final EntryFormat format;
    private final Validator validator;
    private final LoadLocks locks;
    private final Map<String, ReadPredictor> predictorsByCache = new ConcurrentHashMap<>();

    public EntryLookup(LocalNode self, EntryFormat format, Validator validator, LoadLocks locks) {
        this.self = self;
        this.format = format;
        this.validator = validator;
        this.locks = locks;
    }

    public CompletableFuture<Found> read(Pipeline pipeline, EntryKey key, Collection<String> knownTags) {
        List<String> expected = new ArrayList<>(0);
        if (usesKnownTags(key)) {
            expected.addAll(key.impliedTags());
            expected.addAll(TagIds.ofTags(knownTags));
        }
        return fetch(pipeline, key, expected, false, true);
    }

    public boolean usesKnownTags(EntryKey key) {
        return !predictorOf(key).expectsRecent();
    }

    /**
     * Returns a valid entry other than the one with the {@code rejected} token, or else tries to take the load lock. The lock
     * is asked for before the entry, because a fill stores its entry before it releases the lock.
     */
    public CompletableFuture<Found> claim(Pipeline pipeline, EntryKey key, long rejected, long lock) {
        boolean large = predictorOf(key).weight(key) >= ScriptStep.LARGE;
        return pipeline.inOrder(() -> {
            CompletableFuture<Boolean> taken = locks.take(pipeline.link(), key.id(), lock, large);
            return fetch(pipeline, key, List.of(), true, true)
                    .thenCompose(found -> {
                        if (found.entry() == null || found.token() == rejected) {
                            return taken.thenApply(held ->
                                    new Found(held ? Found.State.MISSING : Found.State.LOCKED, null, found.token()));
                        }
                        // A full server refuses the lock, and the entry is a hit all the same.
                        taken.thenRun(() -> pipeline.withNextWrite(() -> locks.delete(pipeline, key.id(), lock)));
                        return completedFuture(found);
                    })
                    .whenComplete((found, error) -> {
                        if (error != null) {
                            taken.thenRun(() -> locks.release(pipeline, key.id(), lock));
                        }
                    });
        });
    }

    /** Fetches an entry, and with it the versions of the tags that it is expected to have. */
    private CompletableFuture<Found> fetch(
            Pipeline pipeline, EntryKey key, List<String> expected, boolean fromPrimary, boolean mayRepeat) {
        ReadPredictor predictor = predictorOf(key);
        List<String> keys = self.layout.keys(KeyLayout.VERSION, expected);
        keys.add(0, self.layout.key(KeyLayout.ENTRY, key.id()));
        // With no lease, an eviction may have returned that this node has not heard of yet.
        boolean leased = self.follower.isLeased(System.nanoTime());
        boolean withHead = !leased && expected.isEmpty();
        return pipeline.get(new MergedReads.Read(keys, predictor.weight(key), withHead, fromPrimary))
                .thenCompose(read -> {
                    byte[] bytes = read.values()[0];
                    Header header = bytes == null ? null : format.header(bytes, bytes.length);
                    if (bytes == null || header == null) {
                        return completedFuture(
                                Found.missing(bytes == null ? Header.NO_TOKEN : EntryFormat.token(bytes)));
                    }
                    StoredEntry entry = new StoredEntry(key.id(), header, bytes);
                    if (!expected.isEmpty() && hasVersions(entry, expected, read.values())) {
                        return completedFuture(found(key, entry, predictor));
                    }
                    boolean logIsCurrent = leased || self.cursor.applied().covers(read.head());
                    return validator.judge(pipeline, entry, logIsCurrent).thenCompose(verdict -> {
                        if (verdict.equals(Validator.VALID)) {
                            return completedFuture(found(key, entry, predictor));
                        }
                        // Since these bytes were read, the entry may have been promoted, changed and announced, and so
                        // still be there.
                        return mayRepeat && verdict.equals(key.id())
                                ? fetch(pipeline, key, List.of(), fromPrimary, false)
                                : completedFuture(Found.missing(header.token()));
                    });
                });
    }

    private boolean hasVersions(StoredEntry entry, List<String> expected, byte[][] values) {
        return entry.validAsOf().epoch() == self.cursor.applied().epoch()
                && entry.header().tags().equals(expected)
                && EntryFormat.firstChanged(entry.bytes(), values, 1) < 0;
    }

    private Found found(EntryKey key, StoredEntry entry, ReadPredictor predictor) {
        predictor.saw(
                key, entry.header(), entry.isYoung() || self.follower.notEvictedSince(List.of(), entry.validAsOf()));
        return Found.valid(new Entry(entry.header(), entry.bytes()));
    }

    private ReadPredictor predictorOf(EntryKey key) {
        return predictorsByCache.computeIfAbsent(key.cacheId(), cache -> new ReadPredictor());
    }
}
