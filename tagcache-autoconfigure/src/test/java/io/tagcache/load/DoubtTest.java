package io.tagcache.load;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.internal.core.DefaultTagCache;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.core.dependencies.Doubt.Excuse;
import io.tagcache.internal.core.entries.NotStored;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What a load cannot follow is not cached, unless a setting excuses it. */
@ExtendWith(OutputCaptureExtension.class)
class DoubtTest {

    private static Node node;
    private static Node other;

    private final Methods methods = node.bean(Methods.class);
    private final String key = UUID.randomUUID().toString();

    @BeforeAll
    static void start() {
        Node.Builder application = Node.on(RedisServer.shared())
                .steady()
                .beans(Methods.class)
                .properties(
                        "tagcache.caches.timed.ttl=1h",
                        "spring.cache.cache-names=listed",
                        "spring.cache.redis.time-to-live=1h");
        node = application.start();
        other = application.start();
    }

    @AfterAll
    static void stop() {
        node.close();
        other.close();
    }

    private static Supplier<String> doubted(Excuse excuse) {
        return () -> {
            CurrentLoad.get().doubt(new Doubt("It read the clock.", "Give it a ttl.", excuse));
            return UUID.randomUUID().toString();
        };
    }

    private static boolean isCached(Supplier<String> call) {
        return call.get().equals(call.get());
    }

    @Test
    void aDoubtIsCountedAndLoggedOnceWithItsMethodItsCauseAndItsFix(CapturedOutput log) {
        assertThat(isCached(() -> methods.counted(key, doubted(Excuse.TTL)))).isFalse();

        assertThat(log.getAll().lines().filter(line -> line.contains("Methods.counted")))
                .singleElement()
                .asString()
                .contains("WARN", "It read the clock. Give it a ttl.");
        assertThat(((DefaultTagCache) node.cache("counted"))
                        .core()
                        .counters()
                        .notStored()
                        .get(NotStored.UNSAFE_LOAD)
                        .sum())
                .isEqualTo(2);
    }

    @Test
    void onlyItsOwnExcuseLetsAValueBeCached() {
        assertThat(isCached(() -> methods.brief(key, doubted(Excuse.TTL)))).isTrue();
        assertThat(isCached(() -> methods.named(key, doubted(Excuse.TTL)))).isTrue();
        assertThat(isCached(() -> node.cache("timed").get(key, doubted(Excuse.TTL)::get)))
                .isTrue();
        assertThat(isCached(() -> methods.shared(key, doubted(Excuse.UNSCOPED))))
                .isTrue();

        assertThat(isCached(() -> node.cache("listed").get(key, doubted(Excuse.TTL)::get)))
                .isFalse();
        assertThat(isCached(() -> methods.shared(key + 2, doubted(Excuse.TTL)))).isFalse();
        assertThat(isCached(() -> methods.brief(key + 2, doubted(Excuse.UNSCOPED))))
                .isFalse();
        assertThat(isCached(() -> methods.brief(key + 3, doubted(Excuse.NOTHING))))
                .isFalse();
    }

    @Test
    void anEnclosingLoadInheritsTheDoubtsThatAreNotExcused() {
        assertThat(isCached(() -> methods.plain(key, () -> methods.plain(key + 1, doubted(Excuse.TTL)))))
                .isFalse();
        assertThat(isCached(() -> methods.brief(key, () -> methods.plain(key + 1, doubted(Excuse.TTL)))))
                .isTrue();
        assertThat(isCached(() -> methods.plain(
                        key + 2, () -> methods.shared(key, doubted(Excuse.UNSCOPED)) + UUID.randomUUID())))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatIsBuiltFromAValueThatItsTtlExcusedExpiresWithIt(boolean loadedOnAnotherNode) {
        if (loadedOnAnotherNode) {
            other.bean(Methods.class).brief(key, doubted(Excuse.TTL));
            other.awaitFills();
        }
        Supplier<String> middle = () -> methods.plain(key + 1, () -> methods.brief(key, doubted(Excuse.TTL)));
        Supplier<String> outer = () -> methods.plain(key, () -> middle.get() + UUID.randomUUID());
        assertThat(middle.get()).isNotNull();
        String first = outer.get();

        assertThat(outer.get()).isEqualTo(first);
        await().until(() -> !outer.get().equals(first));
    }

    static class Methods {

        @CacheTagged(cache = "counted", key = "#key")
        String counted(String key, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(key = "#key")
        String plain(String key, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(key = "#key", ttl = "2s")
        String brief(String key, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(key = "#key", derived = false)
        String named(String key, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(key = "#key", scoped = false)
        String shared(String key, Supplier<String> work) {
            return work.get();
        }
    }
}
