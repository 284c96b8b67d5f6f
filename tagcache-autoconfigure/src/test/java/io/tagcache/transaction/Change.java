package io.tagcache.transaction;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.testing.Node;

/** Every way to retitle an article to "new" and tell the cache. */
enum Change {
    EVICT_TAGS_ANNOTATION,
    EVICT_TAGS_BESIDE_TRANSACTIONAL,
    CACHE_EVICT,
    CACHE_PUT,
    EVICT_TAGS,
    EVICT,
    CLEAR,
    PUT,
    UPDATE,
    COMPARE_AND_SET;

    void make(Node node, long id) {
        Titles titles = node.bean(Titles.class);
        TagCache cache = node.cache("titles");
        titles.write(id, "new");
        switch (this) {
            case EVICT_TAGS_ANNOTATION -> titles.rename(id, "new");
            case EVICT_TAGS_BESIDE_TRANSACTIONAL -> titles.renameAndThen(id, "new", () -> {});
            case CACHE_EVICT -> titles.renameAndEvictKey(id, "new");
            case CACHE_PUT -> titles.renameAndPut(id, "new");
            case EVICT_TAGS -> node.manager().evictTags("article:" + id);
            case EVICT -> cache.evict(id);
            case CLEAR -> cache.clear();
            case PUT -> cache.put(id, "new", EntryOptions.tags("article:" + id));
            case UPDATE -> cache.update(id, String.class, old -> "new");
            case COMPARE_AND_SET -> cache.compareAndSet(id, cache.getVersioned(id, String.class), "new");
        }
    }
}
