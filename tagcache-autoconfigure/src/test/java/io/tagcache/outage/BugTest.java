package io.tagcache.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.tagcache.internal.near.log.LocalLog;
import io.tagcache.internal.redis.RedisStore;
import io.tagcache.internal.redis.connection.RedisSettings;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.LogFollower;
import io.tagcache.internal.store.Store;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class BugTest extends Scene {

    @Test
    void nullPointerExceptionInTheStoreIsLoggedAsABugAndCostsAMiss() {
        LocalLog log = new LocalLog();
        AtomicBoolean broken = new AtomicBoolean();
        LogFollower follower = (LogFollower) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {LogFollower.class}, (proxy, method, arguments) -> {
                    if (broken.get() && method.getName().equals("notEvictedSince")) {
                        throw new NullPointerException();
                    }
                    return method.invoke(log, arguments);
                });
        Node node = start(patientOn(RedisServer.shared()));
        node.cache("c").put("key", "value");
        Duration patience = Duration.ofSeconds(10);
        Store store = closing(new RedisStore(
                () -> node.bean(LettuceConnectionFactory.class),
                new RedisSettings(
                        node.prefix(), true, Duration.ofSeconds(1), patience, patience, patience, 100, Duration.ZERO),
                follower));
        EntryKey key = new EntryKey.Space("c").key("key");
        await().until(() -> store.read(key, List.of()).join().entry() != null);

        broken.set(true);

        assertThat(store.read(key, List.of()).join()).isEqualTo(Found.UNAVAILABLE);
        assertThat(logged(Level.ERROR)).singleElement().asString().contains("a bug in tagcache");
    }
}
