package io.tagcache.promise;

import io.tagcache.testing.Node;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/** Two nodes that a whole class of tests shares. Each test has a cache of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
abstract class TwoNodes implements Pair {

    Node first;
    Node second;
    String cacheName;

    abstract Node.Builder application();

    Node startSecond(Node.Builder application) {
        return application.start();
    }

    @BeforeAll
    void startNodes() {
        // The long wait makes a needless one fail its test.
        Node.Builder application = application()
                .beans(Newsroom.class)
                .patient()
                .properties("tagcache.lock.wait=10m", "tagcache.lock.expiry=10m");
        first = application.start();
        second = startSecond(application);
    }

    @BeforeEach
    void nameCache() {
        cacheName = "cache-" + UUID.randomUUID();
    }

    @AfterAll
    void stopNodes() {
        second.close();
        first.close();
    }

    @Override
    public Node first() {
        return first;
    }

    @Override
    public Node second() {
        return second;
    }

    @Override
    public String cacheName() {
        return cacheName;
    }
}
