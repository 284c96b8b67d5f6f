package io.tagcache.internal.actuate;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.cache.CacheMeterBinder;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.CacheCounters;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The meters of one cache. They have the tag keys that Boot gives any cache, or Prometheus would drop one of the two.
 */
final class CacheMeters extends CacheMeterBinder<CacheCore> {

    private final CacheCore cache;
    private final CacheCounters counters;
    private final CacheSizes sizes;

    CacheMeters(CacheCore cache, Tags managerTag, CacheSizes sizes) {
        super(cache, cache.name(), managerTag.and("name", cache.name()));
        this.cache = cache;
        this.counters = cache.counters();
        this.sizes = sizes;
    }

    /** The superclass asks for this while it binds, so the call that creates a cache would wait for Redis. */
    @Override
    protected @Nullable Long size() {
        return null;
    }

    @Override
    protected long hitCount() {
        return counters.nearHits().sum() + counters.storeHits().sum();
    }

    @Override
    protected Long missCount() {
        return counters.misses().sum();
    }

    @Override
    protected Long evictionCount() {
        return counters.evictions().sum();
    }

    @Override
    protected long putCount() {
        return counters.puts().sum();
    }

    @Override
    protected void bindImplementationSpecificMetrics(MeterRegistry registry) {
        Gauge.builder("cache.size", cache, sizes::of)
                .tags(getTagsWithCacheName())
                .description("The number of entries in this cache. This may be an approximation.")
                .register(registry);
        counter("cache.removals", counters.evictions(), "Cache removals").register(registry);
        counter("tagcache.hits", counters.nearHits(), "Hits, by where the value was found")
                .tag("tier", "near")
                .register(registry);
        counter("tagcache.hits", counters.storeHits(), "Hits, by where the value was found")
                .tag("tier", "store")
                .register(registry);
        counter("tagcache.lock.waits", counters.lockWaits(), "Calls that waited for another caller's load")
                .register(registry);
        counter("tagcache.fills.fenced", counters.fencedFills(), "Values not stored: a tag was evicted as they loaded")
                .register(registry);
        counters.notStored()
                .forEach((reason, count) -> counter("tagcache.not.stored", count, "Values not stored, by reason")
                        .tag("reason", Overview.labelOf(reason))
                        .register(registry));
        counters.verifications()
                .forEach((verdict, count) -> counter(
                                "tagcache.verifications", count, "Hits compared with a fresh result, by verdict")
                        .tag("result", Overview.labelOf(verdict))
                        .register(registry));
    }

    private FunctionCounter.Builder<LongAdder> counter(String name, LongAdder count, String description) {
        return FunctionCounter.builder(name, count, LongAdder::doubleValue)
                .tags(getTagsWithCacheName())
                .description(description);
    }
}
