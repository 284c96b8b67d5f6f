package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCacheManager;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A dead or slow loader delays the others by a bounded time only. */
@Timeout(120)
class LoadLockTest {

    private final RedisServer server = RedisServer.shared();
    private final Node.Builder application = Node.on(server).patient();

    static class StuckLoader implements NodeProcess.Commands {

        private final TagCacheManager manager;

        StuckLoader(TagCacheManager manager) {
            this.manager = manager;
        }

        @Override
        public String run(String key) {
            PausedLoad.of(manager.getCache("items"), key, tags(), () -> "never");
            return "loading";
        }
    }

    private List<String> locks(Node node) {
        return server.keys(node.prefix() + ":1:l*");
    }

    @Test
    void lockOfAKilledProcessExpiresAndOneWaiterLoads() {
        application.properties("tagcache.lock.wait=10m", "tagcache.lock.expiry=2s");
        try (Node node = application.start();
                NodeProcess holder = application.beans(StuckLoader.class).fork()) {
            holder.call("key");
            assertThat(locks(node)).hasSize(1);
            AtomicInteger loads = new AtomicInteger();

            holder.kill();

            assertThat(Background.together(4, thread -> node.cache("items").get("key", loads::incrementAndGet)))
                    .containsOnly(1);
            assertThat(node.cache("items").get("key", Integer.class)).isOne();
        }
    }

    @Test
    void callersLoadForThemselvesOnceTheyHaveWaitedLongEnough() {
        application.properties("tagcache.lock.wait=200ms", "tagcache.lock.expiry=10m");
        try (Node first = application.start();
                Node second = application.start()) {
            for (Node caller : List.of(first, second)) {
                String key = UUID.randomUUID().toString();
                PausedLoad stalled = PausedLoad.of(first.cache("items"), key, tags(), () -> "slow");

                assertThat(caller.cache("items").get(key, () -> "own")).isEqualTo("own");

                assertThat(caller.cache("items").get(key, () -> "loaded again")).isEqualTo("own");
                assertThat(stalled.finish()).isEqualTo("slow");
            }
        }
    }

    @Test
    void lockIsRenewedWhileItsLoaderLives() {
        application.properties("tagcache.lock.wait=10m", "tagcache.lock.expiry=2s");
        try (Node first = application.start();
                Node second = application.start()) {
            PausedLoad slow = PausedLoad.of(first.cache("items"), "key", tags(), () -> "slow");
            Background<String> waiter =
                    Background.call(() -> second.cache("items").get("key", () -> "loaded again"));

            await().during(Duration.ofSeconds(3)).until(() -> !waiter.isDone());
            slow.finish();

            assertThat(waiter.join()).isEqualTo("slow");
            await().atMost(Duration.ofMillis(1500)).until(() -> locks(first).isEmpty());
        }
    }

    @Test
    void loaderThatLostItsLockDoesNotRenewTheNextHoldersLock() {
        try (Node node = application.properties("tagcache.lock.expiry=1s").start()) {
            PausedLoad lost = PausedLoad.of(node.cache("items"), "key", tags(), () -> "value");
            String lock = locks(node).get(0);

            server.admin().psetex(lock, 1000, "a dead node's");

            await().until(() -> server.admin().exists(lock) == 0);
            assertThat(lost.finish()).isEqualTo("value");
        }
    }

    @Test
    void loaderThatLostItsLockCausesNoFurtherLoad() {
        application.properties("tagcache.lock.wait=10m", "tagcache.lock.expiry=10m");
        try (Node first = application.start();
                Node second = application.start()) {
            PausedLoad lost = PausedLoad.of(first.cache("items"), "key", tags(), () -> "first");
            server.lose(first.prefix() + ":1:l*");
            PausedLoad holder = PausedLoad.of(second.cache("items"), "key", tags(), () -> "second");

            lost.finish();
            first.awaitFills();

            try (Node third = application.start()) {
                assertThat(third.cache("items").get("key", () -> "third")).isEqualTo("first");
            }
            holder.finish();
            second.awaitFills();
            assertThat(locks(first)).isEmpty();
        }
    }
}
