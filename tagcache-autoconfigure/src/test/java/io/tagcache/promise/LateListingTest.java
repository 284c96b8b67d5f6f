package io.tagcache.promise;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The entries of a busy tag, here their cache's name, are added to its set later. Each test holds that request back. */
@Timeout(120)
class LateListingTest {

    private static final String LISTING = "\r\nextend\r\n";

    /** A set of so few is never sampled for garbage, so only a sweep frees its entries. */
    private static final int KEYS = 24;

    private final RedisServer server = RedisServer.shared();
    private final TcpProxy proxy = TcpProxy.to(server);
    private Node writer;
    private Node other;
    private volatile boolean stopped;

    @BeforeEach
    void startNodes() {
        Node.Builder application = Node.on(server).steady();
        other = application.start();
        writer = application.via(proxy).start();
    }

    @AfterEach
    void stopNodes() {
        stopped = true;
        writer.close();
        other.close();
        proxy.close();
    }

    @Test
    void noSetIsWithoutAnExpiryWhileItsListingIsOnTheWay() {

        Background<Object> writes = keepWriting();
        Gate listed = proxy.holdRequest(bytes -> bytes.contains(LISTING));
        listed.awaitReached();
        server.lose(writer.prefix() + ":1:s*");
        Gate listing = proxy.holdRequest(bytes -> bytes.contains(LISTING));
        listed.open();
        listing.awaitReached();
        stopped = true;

        // This is what Redis would be left with if the node died now.
        List<Long> lives = keys("s").stream().map(server.admin()::pttl).toList();
        listing.open();
        writes.join();
        writer.awaitFills();

        assertThat(lives).doesNotContain(-1L);
        assertThat(keys("s")).isNotEmpty().allMatch(set -> server.admin().pttl(set) > 0);
    }

    @Test
    void entriesThatAreListedAfterTheSweepOfTheirTagAreFreedToo() {
        Gate listing = proxy.holdRequest(bytes -> bytes.contains(LISTING));
        Background<Object> writes = keepWriting();
        listing.awaitReached();
        stopped = true;

        // The writer's acknowledgement is held too, so the eviction does not return yet. Its sweep goes ahead.
        Background<Object> eviction = Background.run(() -> other.cache("c").clear());
        await().until(() -> keys("s").isEmpty());
        listing.open();
        eviction.join();
        writes.join();

        // The write that was held back may have been stored after the eviction.
        await().untilAsserted(() -> assertThat(keys("e")).hasSizeLessThan(2));
    }

    private Background<Object> keepWriting() {
        TagCache cache = writer.cache("c");
        return Background.run(() -> {
            for (int count = 0; !stopped; count++) {
                cache.put(count % KEYS, "value");
            }
        });
    }

    private List<String> keys(String kind) {
        return server.keys(writer.prefix() + ":1:" + kind + "{*");
    }
}
