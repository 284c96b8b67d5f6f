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

/** Two nodes, of which the second reaches Redis through a proxy that can hold a message back. */
abstract class ProxiedPair extends TwoNodes {

    static final Predicate<String> SCRIPT_REPLY =
            Pattern.compile("\\*\\d+\r\n:").asPredicate();

    final RedisServer server = RedisServer.shared();
    final TcpProxy proxy = TcpProxy.to(server);

    @Override
    Node.Builder application() {
        return Node.on(server);
    }

    @Override
    Node startSecond(Node.Builder application) {
        return application.via(proxy).start();
    }

    @BeforeAll
    void waitOutTheFirstLease() {
        first.manager().evictTags(TAG);
    }

    @BeforeEach
    void waitForTheSecondNode() {
        proxy.restore();
        awaitCaching();
    }

    @Override
    @AfterAll
    void stopNodes() {
        proxy.restore();
        super.stopNodes();
        proxy.close();
    }

    void awaitCaching() {
        await().until(() -> isNear(UUID.randomUUID().toString(), tags()));
    }

    /** Caches "old" on the second node, and tells whether it is served there once Redis no longer has it. */
    private boolean isNear(String key, EntryOptions options) {
        there().get(key, options, () -> "old");
        second.awaitFills();
        server.lose(first.prefix() + ":1:e*" + key + "*");
        return there().get(key) != null;
    }

    void holdNear(String key) {
        await().until(() -> isNear(key, tags(TAG)));
    }

    /** Matches a request that stores an entry, whether by a plain command or by a script. */
    static Predicate<String> fill() {
        return step("store")
                .or(Pattern.compile("\r\nSET\r\n\\$\\d+\r\n[^\r]*:1:e\\{").asPredicate());
    }

    static Predicate<String> step(String name) {
        return bytes -> bytes.contains("\r\n" + name + "\r\n");
    }
}
