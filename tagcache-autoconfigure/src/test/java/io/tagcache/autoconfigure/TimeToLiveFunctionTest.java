package io.tagcache.autoconfigure;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.redis.cache.RedisCacheConfiguration;

/** The application's function gives each entry as many hours as its key and its value add up to. */
class TimeToLiveFunctionTest {

    private static Node node;
    private static Service service;

    record Hours(int count) {}

    static class Service {

        @Cacheable(cacheNames = "keyed", key = "#key")
        Integer keyed(Hours key, Integer value) {
            return value;
        }

        @CachePut(cacheNames = "written", key = "#key")
        Integer write(Hours key, Integer value) {
            return value;
        }

        @CacheTagged(cache = "batch", keys = "#keys")
        Map<Hours, Integer> batch(List<Hours> keys) {
            return Map.of(keys.get(0), 1);
        }

        @CacheTagged(cache = "own", ttl = "9h")
        Integer own(Hours key) {
            return 1;
        }
    }

    @BeforeAll
    static void start() {
        node = Node.on(RedisServer.shared())
                .steady()
                .properties("tagcache.caches.fixed.ttl=8h")
                .beans(Service.class)
                .bean(
                        RedisCacheConfiguration.class,
                        RedisCacheConfiguration.defaultCacheConfig()
                                .entryTtl((key, value) ->
                                        Duration.ofHours(((Hours) key).count() + (value == null ? 0 : (int) value))))
                .start();
        service = node.bean(Service.class);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void itIsAskedForTheEntriesOfAnnotatedMethods() {
        service.keyed(new Hours(2), null);
        service.write(new Hours(2), 3);
        service.batch(List.of(new Hours(2)));

        assertHours("keyed", 2);
        assertHours("written", 5);
        assertHours("batch", 3);
    }

    @Test
    void itIsAskedForEntriesThatCodeStores() {
        Hours key = new Hours(2);
        node.cache("put").put(key, 1);
        node.cache("absent").putIfAbsent(key, 2);
        node.cache("loaded").get(key, () -> 3);
        node.cache("retrieved").retrieve(key, () -> completedFuture(4)).join();
        node.cache("all").getAll(List.of(key), each -> EntryOptions.tags(), keys -> Map.of(key, 5));

        assertHours("put", 3);
        assertHours("absent", 4);
        assertHours("loaded", 5);
        assertHours("retrieved", 6);
        assertHours("all", 7);
    }

    @Test
    void zeroMeansNoExpiry() {
        TagCache cache = node.cache("forever");
        cache.put(new Hours(0), 0);

        assertHours("forever", ResolvedSettings.NO_EXPIRY.toHours());
    }

    @Test
    void aTimeToLiveOfTheMethodOrOfTheCacheComesFirst() {
        service.own(new Hours(2));
        node.cache("fixed").put(new Hours(2), 1);

        assertHours("own", 9);
        assertHours("fixed", 8);
    }

    private static void assertHours(String cache, long hours) {
        node.awaitFills();
        RedisServer redis = RedisServer.shared();
        assertThat(redis.keys(node.prefix() + ":1:e{k*" + cache + ":*"))
                .singleElement()
                .satisfies(key -> assertThat(redis.admin().ttl(key)).isCloseTo(hours * 3600, within(600L)));
    }
}
