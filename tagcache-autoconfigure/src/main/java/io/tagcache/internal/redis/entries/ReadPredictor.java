package io.tagcache.internal.redis.entries;

import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Header;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Predicts the age and the size of a cache's next entry from its last ones. It is not synchronized, since a lost
 * update costs one round trip at most.
 */
final class ReadPredictor {

    /** An old entry costs a second round trip if a recent one was expected, so it outweighs several recent ones. */
    private static final int OLD_ENTRY_PENALTY = 8;

    private static final int MOST_LARGE_KEYS = 1000;

    private final Map<String, Integer> largeWeights = new ConcurrentHashMap<>();
    private int oldEntryScore;
    private int weight;

    /** Returns whether the entry is probably younger than this node's copy of the log. */
    boolean expectsRecent() {
        return oldEntryScore <= OLD_ENTRY_PENALTY;
    }

    /** Returns the expected {@linkplain ScriptStep#weightOf weight} of an entry, so that heavy ones are merged less. */
    int weight(EntryKey key) {
        return largeWeights.isEmpty() ? weight : largeWeights.getOrDefault(key.id(), weight);
    }

    void saw(EntryKey key, Header header, boolean recent) {
        oldEntryScore = recent
                ? Math.max(0, oldEntryScore - 1)
                : Math.min(2 * OLD_ENTRY_PENALTY, oldEntryScore + OLD_ENTRY_PENALTY);
        int its = ScriptStep.weightOf(header.size()) + header.tags().size() / 8;
        if (its < ScriptStep.LARGE) {
            weight = Math.max(its, weight * 7 / 8);
            if (!largeWeights.isEmpty()) {
                largeWeights.remove(key.id());
            }
            return;
        }
        // Large entries are remembered one by one, so that the cache's small ones do not queue up behind them.
        if (largeWeights.size() >= MOST_LARGE_KEYS) {
            largeWeights.clear();
        }
        largeWeights.put(key.id(), its);
    }
}
