package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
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

/** Fills that share a tag take its version from their node, and are added to its set afterwards. */
@ParameterizedClass
@ValueSource(strings = {"server", "cluster"})
@Timeout(120)
class BusyTagTest {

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
    void entriesAreValidByTheirVersionsAfterTheTagWasEvicted() {
        load(0);
        node.manager().evictTags("shared");
        load(KEYS);

        assertThat(hitsOnANewNode(0)).isZero();
        assertThat(hitsOnANewNode(KEYS)).isEqualTo(KEYS);
    }

    @Test
    void fillsRecoverFromTheLossOfTheVersion() {
        load(0);
        redis.lose(node.prefix() + ":1:v*shared*");

        int[] from = {0};
        await().until(() -> {
            load(from[0] += KEYS);
            return hitsOnANewNode(from[0]) == KEYS;
        });
    }

    @Test
    void evictionGivesBackTheMemoryOfEntriesThatWereNotListedYet() {
        load(0);
        node.manager().evictTags("shared");

        await().untilAsserted(
                        () -> assertThat(redis.keys(node.prefix() + ":1:e*")).isEmpty());
    }

    @Test
    void entriesOfANodeThatHasStoppedAreListed() {
        load(0);
        node.close();

        String set = node.prefix() + ":1:s{tshared}";
        // The tag's first entry is named in its version key.
        assertThat(redis.masterOf(set).admin().scard(set)).isEqualTo(KEYS - 1);
    }

    @Test
    void setAndVersionOutlastTheEntriesThatAreListedLater() {
        load(0);

        cache.put("lasting", "value", tags("shared").ttl(Duration.ofDays(30)));
        node.awaitFills();

        assertThat(List.of(lifeOf("s{tshared}"), lifeOf("v{tshared}"))).allMatch(life -> life.toDays() >= 29);
    }

    @Test
    void versionThatIsAboutToExpireIsNotGivenToALastingEntry() {
        EntryOptions brief = tags("shared").ttl(Duration.ofSeconds(1));
        IntStream.range(0, KEYS).forEach(key -> cache.put(key, "value", brief));

        cache.put("lasting", "value", tags("shared").ttl(Duration.ofDays(30)));

        assertThat(lifeOf("v{tshared}").toDays()).isGreaterThanOrEqualTo(29);
    }

    @Test
    void newVersionLastsAsLongAsTheSetThatTheOldOneLeft() {
        List.of("a", "b").forEach(key -> cache.put(key, "value", tags("shared").ttl(Duration.ofDays(30))));
        redis.lose(node.prefix() + ":1:v*shared*");

        cache.put("brief", "value", tags("shared").ttl(Duration.ofMinutes(1)));

        // An entry that joins the set extends the version only if it must extend the set.
        assertThat(lifeOf("v{tshared}").toDays()).isGreaterThanOrEqualTo(29);
    }

    private Duration lifeOf(String name) {
        String key = node.prefix() + ":1:" + name;
        return Duration.ofMillis(redis.masterOf(key).admin().pttl(key));
    }

    private void load(int from) {
        IntStream.range(from, from + KEYS).forEach(key -> cache.put(key, "value", tags("own:" + key, "shared")));
    }

    /** A node that starts after an eviction has not seen the entries' part of the log, so it checks their versions. */
    private long hitsOnANewNode(int from) {
        node.manager().evictTags("any");
        try (Node fresh = application.start()) {
            return IntStream.range(from, from + KEYS)
                    .filter(key -> fresh.cache("c").get(key) != null)
                    .count();
        }
    }
}
