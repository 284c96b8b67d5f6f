package io.tagcache;

import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.springframework.cache.CacheManager;

/** A {@link CacheManager} whose entries carry tags, and that evicts by tag across all of its caches. */
public interface TagCacheManager extends CacheManager {

    /**
     * Returns the cache of that name, which is created on first use.
     *
     * @param name the cache's name
     * @return the cache, never null
     */
    @Override
    TagCache getCache(String name);

    /**
     * Evicts as {@link #evictTags(Collection)} does.
     *
     * @param tags the tags, as plain text
     */
    default void evictTags(String... tags) {
        evictTags(Arrays.asList(tags));
    }

    /**
     * Evicts every entry that has any of the tags, in every cache and on every node. Once this returns, no call gets a
     * value with one of the tags whose load began before this call did. The time taken does not depend on the number
     * of entries.
     *
     * <p>Inside a transaction, the entries are hidden from it at once and evicted when it commits. If Redis cannot be
     * reached this does not throw: the eviction is kept, and replayed before this node reads the cache again.
     *
     * @param tags the tags, as plain text
     */
    void evictTags(Collection<String> tags);

    /**
     * Evicts as {@link #evictTags(Collection)} does, without blocking the calling thread. Cancelling the future does not
     * stop the eviction.
     *
     * @param tags the tags, as plain text
     * @return a future that completes when {@link #evictTags(Collection)} would have returned
     */
    CompletableFuture<Void> evictTagsAsync(Collection<String> tags);

    /**
     * Empties every cache under this application's key prefix, on every node, including the caches that this node has
     * never used. It is for changes that no tag describes, such as a data migration. Transactions and outages affect it as
     * they do {@link #evictTags(Collection)}.
     *
     * <p>On Redis it takes one {@code tagcache.near.lease}, however many entries there are.
     */
    void clearAll();
}
