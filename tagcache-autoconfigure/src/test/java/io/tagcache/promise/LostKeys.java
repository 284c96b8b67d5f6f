package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.promise.Eviction.NEW;
import static io.tagcache.promise.Eviction.TAG;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Any Redis key may vanish at any time. That costs misses, and never brings back what was evicted. */
abstract class LostKeys extends TwoNodes {

    abstract Redis redis();

    @Override
    Node.Builder application() {
        return Node.on(redis());
    }

    /** Deletes all keys of one kind: entries, versions, sets, locks, or the control state. */
    private void lose(String kind) {
        awaitFills();
        redis().lose(first().prefix() + ":1:" + kind + "*");
    }

    @AfterEach
    void waitUntilBothNodesCacheAgain() {
        await().until(() -> {
            String key = UUID.randomUUID().toString();
            here().get(key, () -> "value");
            awaitFills();
            return !everywhere(key).contains(null);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"e", "v", "s", "head", "control", ""})
    void evictionStillWorksAfterKeysAreLost(String kind) {
        here().put("key", "old", tags(TAG));
        everywhere("key");

        lose(kind);
        first().manager().evictTags(TAG);

        assertThat(everywhere("key")).containsOnlyNulls();
    }

    @ParameterizedTest
    @ValueSource(strings = {"v", "s", "l", "control", ""})
    void lossAfterAnEvictionLetsNoOlderLoadThrough(String kind) {
        PausedLoad load = PausedLoad.of(here(), "key", tags(TAG), () -> "old");
        second().manager().evictTags(TAG);

        lose(kind);
        there().get("another", tags(TAG), () -> NEW);
        load.finish();

        assertThat(everywhere("key")).containsOnlyNulls();
    }

    @Test
    void newLogAtTheSamePositionLetsNoOlderLoadThrough() {
        lose("control");
        first().manager().evictTags("any");
        waitUntilBothNodesCacheAgain();
        PausedLoad load = PausedLoad.of(here(), "key", tags(TAG), () -> "old");
        second().manager().evictTags(TAG);
        lose("control");
        second().manager().evictTags("any");
        Background<String> latecomer = Background.waiter(here(), () -> here().get("key", () -> NEW));

        load.finish();

        assertThat(latecomer.join()).isEqualTo(NEW);
    }

    @Test
    void versionThatIsLostAndMadeAgainRevivesNothing() {
        here().put("key", "old", tags(TAG));
        lose("s");
        first().manager().evictTags(TAG);

        for (int round = 0; round < 3; round++) {
            lose("v");
            here().put("another", NEW, tags(TAG));
            assertThat(everywhere("key")).containsOnlyNulls();
        }
    }

    @ParameterizedTest
    @EnumSource
    void evictionReachesCopiesAndParentsOfAnEntryThatRedisHasLost(Eviction eviction) {
        TagCache parents = second().cache(cacheName() + "-parents");
        parents.get("parent", () -> there().get("child", tags(TAG), () -> "old"));
        awaitFills();
        redis().lose(first().prefix() + ":1:e*" + cacheName() + ":*");

        eviction.run(first(), cacheName(), "child");

        assertThat(everywhere("child")).isSubsetOf(null, NEW);
        assertThat(parents.get("parent")).isNull();
    }

    @Test
    void loaderThatLostItsLockDoesNotOverwriteANewerValue() {
        PausedLoad load = PausedLoad.of(here(), "key", tags(TAG), () -> "old");
        lose("l");
        second().manager().evictTags(TAG);
        there().get("key", tags(TAG), () -> NEW);

        load.finish();
        awaitFills();

        assertThat(everywhere("key")).containsOnly(NEW);
    }
}
