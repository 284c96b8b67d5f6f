package io.tagcache.autoconfigure;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code tagcache.caches.<name>.*} properties. One that is null is taken from {@link TagCacheProperties}.
 *
 * @param ttl Time to live of this cache's entries.
 * @param cacheNullValues Whether null results are cached in this cache.
 * @param scoped Whether each scope has its own entries. With false, all callers share them.
 * @param derived Whether entries get the tags that tagcache-jdbc derives from SQL. With false, they have named tags only.
 * @param verified Whether tagcache.verify.rate applies to this cache. Turn it off for data that is meant to be stale until it
 *     expires.
 * @param copy Whether each caller gets its own copy of a mutable value. With false, near hits all return the same object.
 * @param near This cache's use of the in-process tier.
 */
public record SingleCacheProperties(
        @Range(min = "1ms", max = "36500d") @Nullable Duration ttl,
        @Nullable Boolean cacheNullValues,
        @DefaultValue("true") boolean scoped,
        @DefaultValue("true") boolean derived,
        @DefaultValue("true") boolean verified,
        @DefaultValue("true") boolean copy,
        @DefaultValue Near near) {

    /**
     * A cache's use of the in-process tier.
     *
     * @param enabled Whether this cache's hot entries are also kept in this JVM.
     */
    public record Near(@Nullable Boolean enabled) {}
}
