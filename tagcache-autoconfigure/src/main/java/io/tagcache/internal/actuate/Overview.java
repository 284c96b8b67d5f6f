package io.tagcache.internal.actuate;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.CacheCounters;
import io.tagcache.internal.store.StoreStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** The endpoint's answer when it is asked about nothing in particular. Counts are this node's, since it started, and evictions are all nodes'. */
public record Overview(
        Connection store,
        List<Node> nodes,
        long nearBytes,
        Map<String, Cache> caches,
        List<ShownEviction> recentEvictions,
        @Nullable Object derivedTags)
        implements OperationResponseBody {

    private static final int MOST_EVICTIONS = 50;

    static Overview of(DefaultTagCacheManager manager, CacheSizes sizes) {
        Map<String, Cache> caches = new LinkedHashMap<>();
        for (String name : manager.getCacheNames()) {
            caches.put(name, Cache.of(manager.getCache(name).core(), sizes));
        }
        StoreStatus status = manager.store().status();
        List<Node> nodes = status.nodes().stream()
                .map(node -> new Node(node.id(), node.self(), node.near()))
                .toList();
        List<ShownEviction> evictions = manager.store().history().recent(MOST_EVICTIONS).join().stream()
                .map(ShownEviction::of)
                .toList();
        TagSource source = manager.derivedTags().source();
        return new Overview(
                Connection.of(status),
                nodes,
                manager.near().size(),
                caches,
                evictions,
                source == null ? null : source.report());
    }

    /** Returns the name of a reason or a verdict, as the endpoint and the meters give it. */
    static String labelOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The store, as this node sees it. */
    public record Connection(
            String kind, String state, @Nullable String outage, int undeliveredEvictions, int sweeperBacklog) {

        static Connection of(StoreStatus status) {
            String state = status.outage() == null ? "UP" : "DEGRADED";
            return new Connection(status.kind(), state, status.outage(), status.undelivered(), status.sweepBacklog());
        }
    }

    /** A live node. Evictions wait for those that have a near cache. */
    public record Node(String id, boolean self, boolean nearCache) {}

    /** One cache. Its entries are unknown in an outage, and its hit ratio before the first read. */
    public record Cache(
            @Nullable Long entries,
            @Nullable Double hitRatio,
            long nearHits,
            long storeHits,
            long misses,
            long puts,
            long evictions,
            Map<String, Long> notStored,
            Map<String, Long> verifications) {

        static Cache of(CacheCore cache, CacheSizes sizes) {
            CacheCounters counters = cache.counters();
            long near = counters.nearHits().sum();
            long store = counters.storeHits().sum();
            long misses = counters.misses().sum();
            long reads = near + store + misses;
            double size = sizes.of(cache);
            return new Cache(
                    Double.isNaN(size) ? null : (long) size,
                    reads == 0 ? null : (double) (near + store) / reads,
                    near,
                    store,
                    misses,
                    counters.puts().sum(),
                    counters.evictions().sum(),
                    aboveZero(counters.notStored()),
                    aboveZero(counters.verifications()));
        }

        private static Map<String, Long> aboveZero(Map<? extends Enum<?>, LongAdder> counts) {
            Map<String, Long> sums = new LinkedHashMap<>();
            counts.forEach((constant, count) -> sums.put(labelOf(constant), count.sum()));
            sums.values().removeIf(sum -> sum == 0);
            return sums;
        }
    }
}
