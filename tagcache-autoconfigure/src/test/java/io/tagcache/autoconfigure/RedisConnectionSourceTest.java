package io.tagcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import io.tagcache.internal.startup.StartupException;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.Waiting;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedisConnectionSourceTest {

    private final RedisServer redis = RedisServer.shared();

    @Test
    void besideAnotherClientTheAddressAndPasswordComeFromTheProperties() {
        try (RedisServer guarded = RedisServer.start("--requirepass", "p@ss:word");
                Node node = Node.on(guarded)
                        .properties("spring.data.redis.password=p@ss:word", "spring.data.redis.client-type=jedis")
                        .bean(RedisConnectionFactory.class, anotherClient())
                        .start()) {
            assertStoresIn(guarded, node);
            assertThat(node.context().getBeanNamesForType(RedisConnectionFactory.class))
                    .hasSize(1);
        }
    }

    @Test
    void anAddressIsNeverGuessed() {
        Node.Builder node = withoutBootsFactory()
                .properties("spring.data.redis.client-type=jedis")
                .bean(RedisConnectionFactory.class, anotherClient());

        assertThatException()
                .isThrownBy(node::start)
                .havingRootCause()
                .isInstanceOf(StartupException.class)
                .withMessageContainingAll("spring.data.redis.host", "tagcache.store=local");
    }

    @Test
    void ofSeveralFactoriesTheOneWithBootsNameIsUsed() {
        try (Node node = withFactories("sessions", "redisConnectionFactory").start()) {
            assertStoresIn(redis, node);
        }
    }

    @Test
    void severalFactoriesWithNoneMarkedAreRefused() {
        assertThatException()
                .isThrownBy(withFactories("sessions", "queues")::start)
                .havingRootCause()
                .isInstanceOf(StartupException.class)
                .withMessageContainingAll("sessions", "queues", "@Primary");
    }

    private Node.Builder withFactories(String other, String lettuce) {
        return withoutBootsFactory().initializer(context -> {
            context.registerBean(other, RedisConnectionFactory.class, RedisConnectionSourceTest::anotherClient);
            context.registerBean(
                    lettuce,
                    LettuceConnectionFactory.class,
                    () -> new LettuceConnectionFactory("127.0.0.1", redis.port()));
        });
    }

    private static Node.Builder withoutBootsFactory() {
        return Node.local().withoutProperty("tagcache.store");
    }

    private static void assertStoresIn(RedisServer server, Node node) {
        Waiting.await().untilAsserted(() -> {
            node.cache("cache").put("key", "value");
            assertThat(server.keys(node.prefix() + "*e{*")).isNotEmpty();
        });
    }

    /** Stands for the factory of Jedis or Redisson, which the cache never calls. */
    private static RedisConnectionFactory anotherClient() {
        Object identity = new Object();
        return (RedisConnectionFactory) Proxy.newProxyInstance(
                RedisConnectionFactory.class.getClassLoader(),
                new Class<?>[] {RedisConnectionFactory.class},
                (proxy, method, arguments) -> method.invoke(identity, arguments));
    }
}
