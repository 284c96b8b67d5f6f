package io.tagcache.autoconfigure;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code tagcache.caches.<name>.*} properties. One that is null is taken from {@link TagCacheProperties}. */
public class SingleCacheProperties {

    /** Time to live of this cache's entries. */
    private @Nullable Duration ttl;

    /** Whether null results are cached in this cache. */
    private @Nullable Boolean cacheNullValues;

    /** Whether each scope has its own entries. With false, all callers share them. */
    private @Nullable Boolean scoped;

    /** Whether entries get the tags that tagcache-jdbc derives from SQL. With false, they have named tags only. */
    private @Nullable Boolean derived;

    /** Whether tagcache.verify.rate applies to this cache. Turn it off for data that is meant to be stale until it expires. */
    private @Nullable Boolean verified;

    private final Near near = new Near();

    public @Nullable Duration getTtl() {
        return ttl;
    }

    public void setTtl(@Nullable Duration ttl) {
        this.ttl = ttl;
    }

    public @Nullable Boolean getCacheNullValues() {
        return cacheNullValues;
    }

    public void setCacheNullValues(@Nullable Boolean cacheNullValues) {
        this.cacheNullValues = cacheNullValues;
    }

    public @Nullable Boolean getDerived() {
        return derived;
    }

    public void setDerived(@Nullable Boolean derived) {
        this.derived = derived;
    }

    public @Nullable Boolean getScoped() {
        return scoped;
    }

    public void setScoped(@Nullable Boolean scoped) {
        this.scoped = scoped;
    }

    public @Nullable Boolean getVerified() {
        return verified;
    }

    public void setVerified(@Nullable Boolean verified) {
        this.verified = verified;
    }

    public Near getNear() {
        return near;
    }

    /** This cache's use of the in-process tier. */
    public static class Near {

        /** Whether this cache's hot entries are also kept in this JVM. */
        private @Nullable Boolean enabled;

        public @Nullable Boolean getEnabled() {
            return enabled;
        }

        public void setEnabled(@Nullable Boolean enabled) {
            this.enabled = enabled;
        }
    }
}
