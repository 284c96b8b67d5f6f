package io.tagcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.tagcache.CacheTags;
import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.internal.actuate.TagCacheMetrics;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

class TagCacheAutoConfigurationTest {

    @ParameterizedTest
    @ValueSource(strings = {"", "redis", "REDIS"})
    void ourManagerTakesThePlaceOfBootsRedisManager(String type) {
        try (Node node = Node.on(RedisServer.shared())
                .properties("spring.cache.type=" + type, "tagcache.redis.timeout=30s")
                .beans(Counter.class, CachingEnabled.class)
                .start()) {
            int first = node.bean(Counter.class).plain();

            assertThat(node.context().getBeansOfType(CacheManager.class)).containsOnlyKeys("tagCacheManager");
            assertThat(node.context().getBean("cacheManager")).isSameAs(node.manager());
            assertThat(node.cache("plain").get("key", Integer.class)).isEqualTo(first);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.0.0", "3.3.13", "3.4.5"})
    void anOldBootIsRefusedWithTheVersionsThatWork(String version) {
        assertThatThrownBy(() -> CachingCondition.requireSupportedBoot(version))
                .hasMessageContainingAll("Spring Boot 3.5 or 4", version);
    }

    @Test
    void aManagerOfTheApplicationsOwnKeepsServingCacheable() {
        try (Node node = Node.local().beans(Counter.class, OwnManager.class).start()) {
            assertSideBySide(node, "ConcurrentMapCacheManager");
            assertThat(node.context().containsBean("cacheManager")).isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource({"caffeine, CaffeineCacheManager", "simple, ConcurrentMapCacheManager"})
    void anotherCacheTypeKeepsBootsMeaning(String type, String manager) {
        try (Node node = Node.local()
                .properties("spring.cache.type=" + type)
                .beans(Counter.class)
                .start()) {
            assertSideBySide(node, manager);
        }
    }

    @Test
    void besideAnotherCacheTypeOurMetersAreStillRegistered() {
        try (Node node =
                Node.local().actuator().properties("spring.cache.type=simple").start()) {
            assertThat(node.context().getBeansOfType(TagCacheMetrics.class)).hasSize(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tagcache.enabled=false", "tagcache.enabled=off", "spring.cache.type=none"})
    void withCachingOffMethodsJustRunAndNoRedisIsNeeded(String off) {
        try (Node node = Node.local()
                .withoutProperty("tagcache.store")
                .properties(off)
                .beans(Counter.class, CachingEnabled.class)
                .start()) {
            Counter counter = node.bean(Counter.class);
            counter.change();
            node.manager().evictTags("count");

            assertThat(List.of(counter.plain(), counter.plain(), counter.tagged(), counter.tagged()))
                    .containsExactly(1, 2, 3, 4);
        }
    }

    @Test
    void withCachingOffLoadersJustRun() {
        try (Node node = Node.local().properties("tagcache.enabled=false").start()) {
            TagCache cache = node.cache("any");
            EntryOptions options = EntryOptions.tags("tag");
            cache.put("key", "stored", options);

            assertThat(cache.get("key", options, () -> "loaded")).isEqualTo("loaded");
            assertThat(cache.getAll(List.of(3, 2, 1), key -> options, keys -> Map.of(1, "a", 3, "c", 4, "d")))
                    .containsExactly(entry(3, "c"), entry(1, "a"));
            assertThat(cache.getVersioned("key", String.class)).isNull();
            assertThat(cache.update("key", String.class, value -> "changed")).isNull();
        }
    }

    @Test
    void turningTagcacheOffLeavesAnotherCacheTypeOn() {
        try (Node node = Node.local()
                .properties("tagcache.enabled=false", "spring.cache.type=simple")
                .beans(Counter.class, CachingEnabled.class)
                .start()) {
            Counter counter = node.bean(Counter.class);

            assertThat(List.of(counter.plain(), counter.plain(), counter.tagged(), counter.tagged()))
                    .containsExactly(1, 1, 2, 3);
            assertThat(node.manager()).isInstanceOf(NoOpTagCacheManager.class);
        }
    }

    private static void assertSideBySide(Node node, String otherManager) {
        CacheManager other = node.bean(CacheManager.class);
        Counter counter = node.bean(Counter.class);

        assertThat(other.getClass().getSimpleName()).isEqualTo(otherManager);
        assertThat(List.of(counter.plain(), counter.tagged(), counter.tagged(), counter.routed()))
                .containsExactly(1, 2, 2, 3);
        assertThat(other.getCacheNames()).containsExactly("plain");
        assertThat(node.cache("routed").get("key", Integer.class)).isEqualTo(3);
        counter.change();
        assertThat(List.of(counter.plain(), counter.tagged())).containsExactly(1, 4);
    }

    static class Counter {

        private final AtomicInteger calls = new AtomicInteger();

        @Cacheable(cacheNames = "plain", key = "'key'")
        public int plain() {
            return calls.incrementAndGet();
        }

        @Cacheable(cacheNames = "routed", key = "'key'", cacheManager = "tagCacheManager")
        public int routed() {
            return calls.incrementAndGet();
        }

        @CacheTagged("count")
        public int tagged() {
            CacheTags.add("added");
            return calls.incrementAndGet();
        }

        @EvictTags("count")
        public void change() {}
    }

    @EnableCaching
    @Configuration(proxyBeanMethods = false)
    static class CachingEnabled {}

    @Configuration(proxyBeanMethods = false)
    static class OwnManager {

        @Bean
        CacheManager ownManager() {
            return new ConcurrentMapCacheManager();
        }
    }
}
