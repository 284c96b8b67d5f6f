package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.promise.Eviction.TAG;
import static io.tagcache.testing.Waiting.await;

import io.tagcache.EntryOptions;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/** Two nodes, of which the second reaches Redis through a proxy that can hold a message back. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
abstract class ProxiedPair implements Pair {

    static final Predicate<String> SCRIPT_REPLY =
            Pattern.compile("\\*\\d+\r\n:").asPredicate();

    final RedisServer server = RedisServer.shared();
    final TcpProxy proxy = TcpProxy.to(server);
    Node first;
    Node second;
    String cacheName;

    @BeforeAll
    void startNodes() {
        Node.Builder application = Node.on(server).patient();
        first = application.start();
        second = application.via(proxy).start();
        first.manager().evictTags(TAG);
    }

    @BeforeEach
    void waitForTheSecondNode() {
        cacheName = "cache-" + UUID.randomUUID();
        proxy.restore();
        awaitCaching();
    }

    @AfterAll
    void stopNodes() {
        proxy.restore();
        second.close();
        first.close();
        proxy.close();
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

    void awaitCaching() {
        await().until(() -> isNear(UUID.randomUUID().toString(), tags()));
    }

    /** Caches "old" on the second node, and tells whether it is served there once Redis no longer has it. */
    private boolean isNear(String key, EntryOptions options) {
        there().get(key, options, () -> "old");
        server.lose(first.prefix() + ":1:e*" + key + "*");
        return there().get(key) != null;
    }

    void holdNear(String key) {
        await().until(() -> isNear(key, tags(TAG)));
    }

    static Predicate<String> step(String name) {
        return bytes -> bytes.contains("\r\n" + name + "\r\n");
    }
}
