package io.tagcache.internal.core.loading;

import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.KeyInCache;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a caller asks of {@link ReadFlow}. A single call is a batch of one.
 *
 * @param wanted the values that the caller wants
 * @param loader makes the missing ones, or null if the caller only reads
 * @param putsInto one of the caches that the loader's {@link Computed#puts} may overwrite, or null if it has none
 * @param alwaysLoads whether the loader must run for every value, even for one that is cached
 */
public record ReadRequest(
        List<Wanted> wanted,
        @Nullable Loader loader,
        @Nullable CacheCore putsInto,
        boolean alwaysLoads) {

    /**
     * One value that a caller wants.
     *
     * @param keys where to look, in order; the first hit counts. With no key, the call bypasses the cache.
     * @param tags the tags that are known without the value, as users write them. They only speed a read up: those
     *     that count come from the loader.
     * @param policy how the value is kept and loaded
     */
    public record Wanted(List<KeyInCache> keys, List<String> tags, EntryPolicy policy) {}
}
