package io.tagcache.autoconfigure;

import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The manager of an application that has caching turned off: nothing is stored, so there is nothing to evict. */
final class NoOpTagCacheManager implements TagCacheManager {

    private final Map<String, TagCache> caches = new ConcurrentHashMap<>();

    @Override
    public TagCache getCache(String name) {
        return caches.computeIfAbsent(name, NoOpTagCache::new);
    }

    @Override
    public Collection<String> getCacheNames() {
        return List.copyOf(caches.keySet());
    }

    @Override
    public void evictTags(Collection<String> tags) {}

    @Override
    public CompletableFuture<Void> evictTagsAsync(Collection<String> tags) {
        return CompletableFuture.allOf();
    }

    @Override
    public void clearAll() {}
}
