package io.tagcache.promise;

import io.tagcache.TagCache;
import io.tagcache.testing.Node;
import java.util.stream.IntStream;

/** The ways in which an entry under {@link #TAG} stops being served. */
enum Eviction {
    BY_TAG,
    BY_KEY,
    BY_KEY_IF_PRESENT,
    BY_CLEAR,
    BY_INVALIDATE,
    BY_OVERWRITE;

    static final String TAG = "news";
    static final String NEW = "new";

    /** Evicts so many other tags that no record of earlier evictions is kept. */
    static void floodLog(Node node) {
        floodLog(node, 16);
    }

    static void floodLog(Node node, int rounds) {
        for (int round = 0; round < rounds; round++) {
            String stem = "unrelated:" + round + ":";
            node.manager()
                    .evictTags(IntStream.range(0, 5000).mapToObj(i -> stem + i).toList());
        }
    }

    /** Evicts, and leaves either nothing or {@link #NEW} under the key. */
    void run(Node node, String cacheName, Object key) {
        TagCache cache = node.cache(cacheName);
        switch (this) {
            case BY_TAG -> node.manager().evictTags(TAG);
            case BY_KEY -> cache.evict(key);
            case BY_KEY_IF_PRESENT -> cache.evictIfPresent(key);
            case BY_CLEAR -> cache.clear();
            case BY_INVALIDATE -> cache.invalidate();
            case BY_OVERWRITE -> cache.put(key, NEW);
        }
    }
}
