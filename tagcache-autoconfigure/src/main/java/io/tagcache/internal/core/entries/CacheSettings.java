package io.tagcache.internal.core.entries;

import java.time.Duration;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one cache.
 *
 * @param ttl gives the time to live of an entry that has none of its own, from its key and value
 * @param hasOwnTtl whether that was set for this cache, and is not the default of all
 * @param cacheNullValues whether null is cached
 * @param near whether hot entries are kept in this JVM
 * @param verified whether its hits may be verified
 * @param derived whether its entries get the tags that are derived from what their loads read
 * @param copy whether a near hit is a copy for its caller, rather than one object for all
 */
public record CacheSettings(
        BiFunction<Object, @Nullable Object, Duration> ttl,
        boolean hasOwnTtl,
        boolean cacheNullValues,
        boolean near,
        boolean verified,
        boolean derived,
        boolean copy) {}
