package io.tagcache.autoconfigure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The {@code tagcache.*} properties. Those of single caches are in {@link SingleCacheProperties}. */
@ConfigurationProperties("tagcache")
public class TagCacheProperties {

    /** Whether to cache. If false, methods just run, and TagCacheManager can still be injected. */
    private boolean enabled = true;

    /** Where entries are kept. */
    private Store store = Store.REDIS;

    /**
     * Start of every Redis key. Applications share entries and tags only if they share it. Defaults to
     * spring.application.name, else the main class's package, after any spring.cache.redis.key-prefix.
     */
    private @Nullable String keyPrefix;

    /** Time to live of entries that are given no other. Defaults to spring.cache.redis.time-to-live, else 1h. */
    private @Nullable Duration defaultTtl;

    /** Whether null results are cached. Defaults to spring.cache.redis.cache-null-values, else true. */
    private @Nullable Boolean cacheNullValues;

    /**
     * Packages whose classes may be decoded, beyond the application's own packages, declared return types, and the
     * value types of the JDK and Spring.
     */
    private List<String> allowedPackages = new ArrayList<>();

    /** How far the database's read replicas may be behind. Each eviction is repeated after that long. */
    private Duration replicaLag = Duration.ofSeconds(0);

    private final Near near = new Near();

    private final Redis redis = new Redis();

    private final Lock lock = new Lock();

    private final Limits limits = new Limits();
    private final Verify verify = new Verify();

    private final Jdbc jdbc = new Jdbc();

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    public Store getStore() {
        return store;
    }

    public void setStore(Store store) {
        this.store = store;
    }

    public @Nullable String getKeyPrefix() {
        return keyPrefix;
    }

    public void setKeyPrefix(@Nullable String keyPrefix) {
        this.keyPrefix = keyPrefix;
    }

    public @Nullable Duration getDefaultTtl() {
        return defaultTtl;
    }

    public void setDefaultTtl(@Nullable Duration defaultTtl) {
        this.defaultTtl = defaultTtl;
    }

    public @Nullable Boolean getCacheNullValues() {
        return cacheNullValues;
    }

    public void setCacheNullValues(@Nullable Boolean cacheNullValues) {
        this.cacheNullValues = cacheNullValues;
    }

    public List<String> getAllowedPackages() {
        return allowedPackages;
    }

    public void setAllowedPackages(List<String> allowedPackages) {
        this.allowedPackages = allowedPackages;
    }

    public Duration getReplicaLag() {
        return replicaLag;
    }

    public void setReplicaLag(Duration replicaLag) {
        this.replicaLag = replicaLag;
    }

    public Near getNear() {
        return near;
    }

    public Redis getRedis() {
        return redis;
    }

    public Lock getLock() {
        return lock;
    }

    public Limits getLimits() {
        return limits;
    }

    public Jdbc getJdbc() {
        return jdbc;
    }

    public Verify getVerify() {
        return verify;
    }

    /** Where entries are kept. */
    public enum Store {

        /** In Redis, shared by all nodes. */
        REDIS,

        /** In this JVM only. */
        LOCAL
    }

    /** The in-process tier. */
    public static class Near {

        /** Whether hot entries are also kept in this JVM. */
        private boolean enabled = true;

        /** Size of the near cache, for all caches together. */
        private DataSize maxSize = DataSize.ofMegabytes(64);

        /**
         * How long a node serves near hits without hearing from Redis, and so the longest that a dead node delays an
         * eviction.
         */
        private Duration lease = Duration.ofSeconds(1);

        public boolean isEnabled() {
            return enabled;
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }

        public DataSize getMaxSize() {
            return maxSize;
        }

        public void setMaxSize(DataSize maxSize) {
            this.maxSize = maxSize;
        }

        public Duration getLease() {
            return lease;
        }

        public void setLease(Duration lease) {
            this.lease = lease;
        }
    }

    /** How Redis is used. Its address and credentials come from {@code spring.data.redis.*}. */
    public static class Redis {

        /** How long to wait for a reply before calling the method instead. */
        private Duration timeout = Duration.ofMillis(400);

        /** How long to wait for a connection. */
        private Duration connectTimeout = Duration.ofSeconds(2);

        /**
         * Number of evicted tags to keep for replay while Redis is unreachable. Past it, the replay evicts everything.
         */
        private int maxUndelivered = 100_000;

        public Duration getTimeout() {
            return timeout;
        }

        public void setTimeout(Duration timeout) {
            this.timeout = timeout;
        }

        public Duration getConnectTimeout() {
            return connectTimeout;
        }

        public void setConnectTimeout(Duration connectTimeout) {
            this.connectTimeout = connectTimeout;
        }

        public int getMaxUndelivered() {
            return maxUndelivered;
        }

        public void setMaxUndelivered(int maxUndelivered) {
            this.maxUndelivered = maxUndelivered;
        }
    }

    /** The lock that lets one caller load a cold key. */
    public static class Lock {

        /** How long a node's callers wait for a load before one more of them starts another. */
        private Duration wait = Duration.ofSeconds(5);

        /** How long a load lock outlives a holder that has died. A living holder renews it. */
        private Duration expiry = Duration.ofSeconds(3);

        public Duration getWait() {
            return wait;
        }

        public void setWait(Duration wait) {
            this.wait = wait;
        }

        public Duration getExpiry() {
            return expiry;
        }

        public void setExpiry(Duration expiry) {
            this.expiry = expiry;
        }
    }

    /** The largest entry that is cached. */
    public static class Limits {

        /** Largest encoded value. */
        private DataSize valueSize = DataSize.ofMegabytes(32);

        /** Largest number of tags on one entry, inherited ones included. */
        private int tags = 50_000;

        /** Longest tag, in characters. */
        private int tagLength = 4096;

        public DataSize getValueSize() {
            return valueSize;
        }

        public void setValueSize(DataSize valueSize) {
            this.valueSize = valueSize;
        }

        public int getTags() {
            return tags;
        }

        public void setTags(int tags) {
            this.tags = tags;
        }

        public int getTagLength() {
            return tagLength;
        }

        public void setTagLength(int tagLength) {
            this.tagLength = tagLength;
        }
    }

    /** The comparison of hits with fresh results, which finds missing evictions. */
    public static class Verify {

        /** Share of hits, from 0 to 1, that also run their method and are compared with its result. */
        private double rate = 0;

        /** What a stale hit leads to, besides the replacement of its entry. */
        private OnStale onStale = OnStale.WARN;

        public double getRate() {
            return rate;
        }

        public void setRate(double rate) {
            this.rate = rate;
        }

        public OnStale getOnStale() {
            return onStale;
        }

        public void setOnStale(OnStale onStale) {
            this.onStale = onStale;
        }
    }

    /** What a stale hit leads to. */
    public enum OnStale {
        /** A warning is logged, and the caller gets the fresh value. */
        WARN,
        /** A warning is logged, and the caller gets a StaleValueException. */
        FAIL
    }

    /** Tags that are derived from SQL, if the tagcache-jdbc module is on the class path. */
    public static class Jdbc {

        /** Whether to follow the SQL of the application's data sources. */
        private boolean enabled = true;

        /** Tables whose reads give no tags and whose writes evict nothing. A name may have * in it. */
        private List<String> ignoredTables = new ArrayList<>();

        public boolean isEnabled() {
            return enabled;
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }

        public List<String> getIgnoredTables() {
            return ignoredTables;
        }

        public void setIgnoredTables(List<String> ignoredTables) {
            this.ignoredTables = ignoredTables;
        }
    }
}
