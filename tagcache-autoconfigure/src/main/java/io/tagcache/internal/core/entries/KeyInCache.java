package io.tagcache.internal.core.entries;

import io.tagcache.internal.store.EntryKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A key and the cache that it is in.
 *
 * @param cache the cache
 * @param key the key, fixed against later changes
 * @param given the key as the application gave it, for the application's own callbacks. It does not count for equality.
 */
public record KeyInCache(
        CacheCore cache, EntryKey key, @Nullable Object given) {

    /** Returns the tags by which other keys evict what is cached under this one, or built from that. */
    public List<String> aliasTags(EntryPolicy policy) {
        return cache.aliases().tagsOf(given, policy.printedKeys());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyInCache that && key.equals(that.key);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }
}
