package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** An entry is valid by the log at first, and gets its versions, its place in the sets and its full life later. */
@ParameterizedClass
@ValueSource(strings = {"server", "cluster"})
@Timeout(120)
class YoungEntriesTest {

    private static final int KEYS = 200;

    @Parameter
    String topology;

    private Redis redis;
    private Node.Builder application;
    private Node node;
    private TagCache cache;

    @BeforeEach
    void start() {
        redis = topology.equals("server") ? RedisServer.shared() : RedisCluster.shared();
        application = Node.on(redis).steady();
        node = application.start();
        cache = node.cache("c");
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void promotedEntriesAreValidByTheirVersionsAfterTheTagWasEvicted() {
        load(0);
        node.awaitFills();
        node.manager().evictTags("shared");
        load(KEYS);
        node.awaitFills();

        assertThat(hitsOnANewNode(0)).isZero();
        assertThat(hitsOnANewNode(KEYS)).isEqualTo(KEYS);
    }

    @Test
    void entriesOfAQuietNodeArePromotedUnasked() {
        load(0);

        // The tag's first entry is named in its version key.
        await().until(() -> setSize() == KEYS - 1);
        await().until(this::allHaveTheirFullLife);
    }

    @Test
    void entriesOfANodeThatHasStoppedArePromoted() {
        load(0);
        node.close();

        assertThat(setSize()).isEqualTo(KEYS - 1);
        assertThat(allHaveTheirFullLife()).isTrue();
    }

    @Test
    void evictionGivesBackTheMemoryOfYoungEntries() {
        load(0);
        node.manager().evictTags("shared");

        await().untilAsserted(
                        () -> assertThat(redis.keys(node.prefix() + ":1:e*")).isEmpty());
    }

    @Test
    void setAndVersionOutlastTheEntriesThatJoinLater() {
        load(0);
        node.awaitFills();

        cache.put("lasting", "value", tags("shared").ttl(Duration.ofDays(30)));
        node.awaitFills();

        assertThat(List.of(lifeOf("s{tshared}"), lifeOf("v{tshared}"))).allMatch(life -> life.toDays() >= 29);
    }

    @Test
    void sizesAndSamplesHaveEntriesThatAreStillYoung() {
        Fills.fill(cache, 20_000, key -> tags("shared"));
        Store store = node.bean(DefaultTagCacheManager.class).store();

        assertThat(store.sample(TagIds.ofTag("shared"), 5).join()).hasSize(5);
        // Entries that are just joining the set may be counted twice, and the last fills may still be on their way.
        assertThat(store.count(TagIds.ofTag("shared")).join()).isBetween(19_000L, 22_000L);
    }

    @Test
    void moreEntriesThanOneScriptCanTakeJoinTheirTagTogether() {
        Fills.fill(cache, 12_000, key -> tags("shared"));
        node.close();

        assertThat(setSize()).isEqualTo(12_000 - 1);
    }

    @Test
    void youngEntryOfAnotherNodeCanBeUpdated() {
        try (Node other = application.start()) {
            for (int key = 0; key < 20; key++) {
                cache.put(key, 1);
                other.cache("c").update(key, Integer.class, value -> value + 1);

                assertThat(cache.get(key, Integer.class)).isEqualTo(2);
            }
        }
    }

    @Test
    void declaredNamesAreSharedAndLastAsLongAsTheEpoch() {
        Store store = node.bean(DefaultTagCacheManager.class).store();
        try (Node other = application.properties("tagcache.near.enabled=false").start()) {
            Store otherStore = other.bean(DefaultTagCacheManager.class).store();
            store.declare(List.of("a}b", "c")).join();

            assertThat(otherStore.declare(List.of("c", "d")).join()).containsOnly("a}b", "c", "d");
            assertThat(otherStore.hasOlderNodes()).isFalse();
            redis.lose(node.prefix() + ":1:control");
            // The last epoch's entries may still be served, so the set is not known for a lease.
            assertThat(store.declare(List.of()).join()).isNull();
            assertThat(store.declare(List.of("e")).join()).containsOnly("e");
        }
    }

    private boolean allHaveTheirFullLife() {
        return redis.keys(node.prefix() + ":1:e{*").stream()
                        .filter(entry -> redis.masterOf(entry).admin().ttl(entry) > 3000)
                        .count()
                == KEYS;
    }

    private long setSize() {
        String set = node.prefix() + ":1:s{tshared}";
        return redis.masterOf(set).admin().scard(set);
    }

    private Duration lifeOf(String name) {
        String key = node.prefix() + ":1:" + name;
        return Duration.ofMillis(redis.masterOf(key).admin().pttl(key));
    }

    private void load(int from) {
        IntStream.range(from, from + KEYS)
                .forEach(key -> cache.get(key, tags("own:" + key, "shared").ttl(Duration.ofHours(1)), () -> "value"));
    }

    /** A node that starts after an eviction has not seen the entries' part of the log. */
    private long hitsOnANewNode(int from) {
        node.manager().evictTags("any");
        try (Node fresh = application.start()) {
            return IntStream.range(from, from + KEYS)
                    .filter(key -> fresh.cache("c").get(key) != null)
                    .count();
        }
    }
}
