package io.tagcache.autoconfigure;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.Name;
import org.springframework.util.unit.DataSize;

/**
 * The {@code tagcache.*} properties. Those of single caches are in {@link SingleCacheProperties}.
 *
 * @param enabled Whether to cache. If false, methods just run, and TagCacheManager can still be injected.
 * @param store Where entries are kept.
 * @param keyPrefix Start of every Redis key. Applications share entries and tags only if they share it. Defaults to
 *     spring.application.name, else the main class's package, after any spring.cache.redis.key-prefix.
 * @param defaultTtl Time to live of entries that are given no other. Defaults to spring.cache.redis.time-to-live, else 1h.
 * @param cacheNullValues Whether null results are cached. Defaults to spring.cache.redis.cache-null-values, else true.
 * @param allowedPackages Packages whose classes may be decoded, beyond the application's own packages, declared return
 *     types, and the value types of the JDK and Spring.
 * @param replicaLag How far the database's read replicas may be behind. Each eviction is repeated after that long.
 * @param near The in-process tier.
 * @param redis How Redis is used.
 * @param lock The lock that lets one caller load a cold key.
 * @param limits The largest entry that is cached.
 * @param verify The comparison of hits with fresh results.
 * @param jdbc Tags that are derived from SQL.
 */
@ConfigurationProperties("tagcache")
public record TagCacheProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("redis") Store store,
        @Nullable String keyPrefix,
        @Range(min = "1ms", max = "36500d") @Nullable Duration defaultTtl,
        @Nullable Boolean cacheNullValues,
        @DefaultValue List<String> allowedPackages,
        @DefaultValue("0s") @Range(min = "0s", max = "10m") Duration replicaLag,
        @DefaultValue Near near,
        @DefaultValue Redis redis,
        @DefaultValue Lock lock,
        @DefaultValue Limits limits,
        @DefaultValue Verify verify,
        @DefaultValue Jdbc jdbc) {

    /** Where entries are kept. */
    public enum Store {

        /** In Redis, shared by all nodes. */
        REDIS,

        /** In this JVM only. */
        LOCAL
    }

    /**
     * The in-process tier. Heartbeats cannot keep a shorter lease alive than its range allows, and a dead node stalls
     * evictions for the whole of a longer one.
     *
     * @param enabled Whether hot entries are also kept in this JVM.
     * @param maxSize Size of the near cache, for all caches together. Defaults to an eighth of the heap, and at most 64MB.
     * @param lease How long a node serves near hits without hearing from Redis, and so the longest that a dead node delays
     *     an eviction.
     */
    public record Near(
            @DefaultValue("true") boolean enabled,

            @Range(min = "1KB", max = "1TB", onHeap = true) @Nullable
            DataSize maxSize,

            @DefaultValue("1s") @Range(min = "100ms", max = "1m")
            Duration lease) {

        long maxBytes() {
            return maxSize != null
                    ? maxSize.toBytes()
                    : Math.min(
                            Runtime.getRuntime().maxMemory() / 8,
                            DataSize.ofMegabytes(64).toBytes());
        }
    }

    /**
     * How Redis is used. Its address and credentials come from {@code spring.data.redis.*}.
     *
     * @param timeout How long to wait for a reply before calling the method instead.
     * @param connectTimeout How long to wait for a connection.
     * @param maxUndelivered Number of evicted tags to keep for replay while Redis is unreachable. Past it, the replay evicts
     *     everything.
     */
    public record Redis(
            @DefaultValue("400ms") @Range(min = "1ms", max = "10m")
            Duration timeout,

            @DefaultValue("2s") @Range(min = "1ms", max = "10m")
            Duration connectTimeout,

            @DefaultValue("100000") int maxUndelivered) {}

    /**
     * The lock that lets one caller load a cold key.
     *
     * @param maxWait How long a node's callers wait for a load before one more of them starts another.
     * @param expiry How long a load lock outlives a holder that has died. A living holder renews it.
     */
    public record Lock(
            // No component of a record may be called "wait".
            @Name("wait") @DefaultValue("5s") @Range(min = "1ms", max = "1h")
            Duration maxWait,

            @DefaultValue("3s") @Range(min = "100ms", max = "1h")
            Duration expiry) {}

    /**
     * The largest entry that is cached. Its value and its tags share one Redis string, which holds 512MB.
     *
     * @param valueSize Largest encoded value.
     * @param tags Largest number of tags on one entry, inherited ones included.
     * @param tagLength Longest tag, in characters.
     */
    public record Limits(
            @DefaultValue("32MB") @Range(min = "1B", max = "256MB")
            DataSize valueSize,

            @DefaultValue("50000") int tags,
            @DefaultValue("4096") int tagLength) {}

    /**
     * The comparison of hits with fresh results, which finds missing evictions.
     *
     * @param rate Share of hits, from 0 to 1, that also run their method and are compared with its result.
     * @param onStale What a stale hit leads to, besides the replacement of its entry.
     */
    public record Verify(
            @DefaultValue("0") double rate,
            @DefaultValue("warn") OnStale onStale) {}

    /** What a stale hit leads to. */
    public enum OnStale {
        /** A warning is logged, and the caller gets the fresh value. */
        WARN,
        /** A warning is logged, and the caller gets a StaleValueException. */
        FAIL
    }

    /**
     * Tags that are derived from SQL, if the tagcache-jdbc module is on the class path.
     *
     * @param enabled Whether to follow the SQL of the application's data sources.
     * @param ignoredTables Tables whose reads give no tags and whose writes evict nothing. A name may have * in it.
     * @param journal The journal of the database's writes.
     */
    public record Jdbc(
            @DefaultValue("true") boolean enabled,
            @DefaultValue List<String> ignoredTables,
            @DefaultValue Journal journal) {

        /**
         * The table in which the database records all writes, whoever makes them.
         *
         * @param install Whether this node creates the journal's table and triggers, and keeps them up with the schema. Every
         *     node uses a journal that it finds.
         */
        public record Journal(@DefaultValue("false") boolean install) {}
    }
}
