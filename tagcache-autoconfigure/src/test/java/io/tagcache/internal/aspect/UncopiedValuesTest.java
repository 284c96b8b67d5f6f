package io.tagcache.internal.aspect;

import static io.tagcache.testing.Waiting.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.near.NearCache;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.annotation.Cacheable;

class UncopiedValuesTest {

    static class Lists {
        @CacheTagged(cache = "lists", key = "#id", tags = "list:#{#id}", copy = false)
        public List<String> same(long id) {
            return new ArrayList<>(List.of("x".repeat(10_000)));
        }

        @CacheTagged(cache = "lists", key = "#id", tags = "list:#{#id}")
        public List<String> own(long id) {
            return new ArrayList<>(List.of("x".repeat(10_000)));
        }

        @CacheTagged(tags = "list:#{#id}", copy = false)
        public CompletableFuture<List<String>> later(long id) {
            return completedFuture(new ArrayList<>(List.of("a")));
        }

        @CacheTagged(tags = "list:#{#key}", keys = "#ids", copy = false)
        public Map<Long, List<String>> batch(List<Long> ids) {
            return Map.of(ids.get(0), new ArrayList<>(List.of("a")));
        }

        @Cacheable("configured")
        public List<String> configured(long id) {
            return new ArrayList<>(List.of("a"));
        }
    }

    private static Node start(boolean local) {
        return (local ? Node.local() : Node.on(RedisServer.shared()).steady())
                .properties("tagcache.caches.configured.copy=false")
                .beans(Lists.class)
                .start();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nearHitsAreOneObjectUntilItIsEvicted(boolean local) {
        try (Node node = start(local)) {
            Lists lists = node.bean(Lists.class);
            List<Supplier<Object>> reads = List.of(
                    () -> lists.same(1),
                    () -> lists.later(1).join(),
                    () -> lists.batch(List.of(1L)).get(1L),
                    () -> lists.configured(1),
                    () -> node.cache("configured").get(2L, () -> new ArrayList<>(List.of("a"))));
            for (Supplier<Object> read : reads) {
                Object loaded = read.get();
                Object hit = read.get();
                assertThat(hit).isEqualTo(loaded).isNotSameAs(loaded).isSameAs(read.get());

                node.manager().evictTags("list:1");
                node.cache("configured").clear();
                assertThat(read.get()).isEqualTo(hit);
                assertThat(read.get()).isEqualTo(hit).isNotSameAs(hit);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aChangeToTheSharedObjectReachesNoCallerThatWantsACopy(boolean local) {
        try (Node node = start(local)) {
            Lists lists = node.bean(Lists.class);
            lists.own(1);

            lists.same(1).clear();
            lists.own(1).add("mine");

            assertThat(lists.own(1)).hasSize(1);
            assertThat(lists.same(1)).isEmpty();
        }
    }

    @Test
    void theSharedObjectCountsTowardTheSizeOfTheNearCache() {
        try (Node node = start(false)) {
            Lists lists = node.bean(Lists.class);
            NearCache near = node.bean(DefaultTagCacheManager.class).near();
            lists.same(1);
            long before = near.size();

            List<String> hit = lists.same(1);

            await().until(() -> near.size() >= before + 10_000);
            assertThat(lists.same(1)).isSameAs(hit);
        }
    }
}
