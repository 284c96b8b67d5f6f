package io.tagcache.internal.core;

import io.tagcache.internal.core.entries.CacheSettings;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * The settings of a {@link DefaultTagCacheManager}.
 *
 * @param cacheNames the caches that exist from the start
 * @param caches gives the settings of a cache, by its name
 * @param lockWait how long callers wait for a load before one more of them starts another
 * @param maxTags the most tags that an entry may have, inherited ones included
 * @param maxTagLength the most characters that a tag of an entry may have
 * @param replicaLag how far the database's read replicas may be behind
 * @param verify how hits are verified
 */
public record CoreSettings(
        List<String> cacheNames,
        Function<String, CacheSettings> caches,
        Duration lockWait,
        int maxTags,
        int maxTagLength,
        Duration replicaLag,
        Verify verify) {

    /**
     * How hits are verified.
     *
     * @param rate the share of hits that are compared with a fresh result
     * @param fails whether a stale one fails its call
     */
    public record Verify(double rate, boolean fails) {}
}
