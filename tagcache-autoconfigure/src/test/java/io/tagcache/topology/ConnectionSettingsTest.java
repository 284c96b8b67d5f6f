package io.tagcache.topology;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import ch.qos.logback.classic.Level;
import io.lettuce.core.KillArgs;
import io.lettuce.core.resource.ClientResources;
import io.netty.resolver.AddressResolver;
import io.netty.resolver.AddressResolverGroup;
import io.netty.resolver.InetNameResolver;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Promise;
import io.tagcache.internal.redis.connection.Connector;
import io.tagcache.outage.Scene;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisSentinel;
import io.tagcache.testing.RedisServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.HotSwappableTargetSource;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class ConnectionSettingsTest extends Scene {

    @Test
    void aUserNeedsNoPassword() {
        RedisServer redis =
                closing(RedisServer.start("--requirepass secret --user shop on nopass ~* &* +@all".split(" ")));

        Node node = start(patientOn(redis).properties("spring.data.redis.username=shop"));

        assertThat(logged(Level.WARN)).isEmpty();
        awaitCaching(node);
    }

    @Test
    void aFactoryBehindAProxyGivesItsRealSettingsAndThoseOfItsSuccessor() {
        RedisServer primary = closing(RedisServer.start("--requirepass", "first"));
        RedisServer sentinel = closing(RedisSentinel.watching(primary));
        LettuceConnectionFactory first = factory(sentinel, "first");
        closing(first::destroy);
        HotSwappableTargetSource scope = new HotSwappableTargetSource(first);
        ProxyFactory proxy = new ProxyFactory();
        proxy.setTargetSource(scope);
        proxy.setProxyTargetClass(true);
        Node node = start(
                patientOn(primary).bean(LettuceConnectionFactory.class, (LettuceConnectionFactory) proxy.getProxy()));
        assertThat(status(node).kind()).isEqualTo("sentinel");
        cache("a", node);

        primary.admin().configSet("requirepass", "second");
        scope.swap(factory(sentinel, "second"));
        primary.admin().clientKill(KillArgs.Builder.typeNormal());

        await().until(() -> !warnings(UNAVAILABLE).isEmpty());
        awaitCaching(node);
        assertThat(isHit(node, "a")).isTrue();
    }

    private static LettuceConnectionFactory factory(RedisServer sentinel, String password) {
        RedisSentinelConfiguration settings =
                new RedisSentinelConfiguration().master(RedisSentinel.NAME).sentinel(Redis.HOST, sentinel.port());
        settings.setPassword(password);
        return new LettuceConnectionFactory(settings);
    }

    @Test
    void aFactoryWhoseSettingsCannotBeReadLeavesNothingRunning() {
        var settings = new RedisSentinelConfiguration().sentinel(Redis.HOST, RedisServer.freePort());
        Supplier<LettuceConnectionFactory> withNoMaster = () -> new LettuceConnectionFactory(settings);

        assertThatRuntimeException().isThrownBy(() -> new Connector(withNoMaster, "test:", BOUNDED, BOUNDED, BOUNDED));

        // Lettuce warns of resources that are collected without having been shut down.
        System.gc();
        await().during(Duration.ofMillis(300)).until(() -> logged(Level.WARN).isEmpty());
    }

    @Test
    void stoppingOnSentinelLogsNothing() {
        RedisServer primary = closing(RedisServer.start());
        RedisServer sentinel = closing(RedisSentinel.watching(primary));
        Node node = start(viaSentinels(primary, sentinel.address()));

        for (int i = 0; i < 5; i++) {
            node.context().stop();
            node.context().start();
        }

        assertThat(logged(Level.WARN)).isEmpty();
    }

    @Test
    void oneOfTwoSentinelsDoesNotElectAPrimary() {
        RedisServer primary = closing(RedisServer.start());
        RedisServer first = closing(RedisSentinel.watching(primary));
        RedisServer second = closing(RedisSentinel.watching(closing(RedisServer.start())));

        Node node = start(viaSentinels(primary, first.address(), second.address()));

        assertThat(status(node).outage()).contains("no majority");
    }

    @Test
    void aNameThatIsSlowToResolveHoldsUpNoCall() {
        RedisServer primary = closing(RedisServer.start());
        RedisServer first = closing(RedisSentinel.watching(primary));
        RedisServer second = closing(RedisSentinel.watching(primary));
        Gate lookup = new Gate();
        ClientResources resources = ClientResources.builder()
                .addressResolverGroup(resolver("slow.invalid", lookup))
                .build();
        closing(() -> resources.shutdown().get());
        Node.Builder nodes = viaSentinels(primary, first.address(), second.address(), "slow.invalid:" + first.port())
                .bean(ClientResources.class, resources);

        try {
            Node node = start(nodes);
            lookup.awaitReached();

            assertThat(status(node).outage()).isNull();
            assertCoherent(node, node);
        } finally {
            lookup.open();
        }
    }

    private static Node.Builder viaSentinels(RedisServer primary, String... addresses) {
        return patientOn(primary)
                .properties("spring.data.redis.sentinel.master=" + RedisSentinel.NAME)
                .properties("spring.data.redis.sentinel.nodes=" + String.join(",", addresses));
    }

    /** Blocks its caller as the JDK's resolver does. It asks no name server: all other names are the loopback's. */
    private static AddressResolverGroup<InetSocketAddress> resolver(String slowName, Gate lookup) {
        return new AddressResolverGroup<>() {
            @Override
            protected AddressResolver<InetSocketAddress> newResolver(EventExecutor loop) {
                return new InetNameResolver(loop) {
                    @Override
                    protected void doResolve(String name, Promise<InetAddress> address) throws UnknownHostException {
                        if (name.equals(slowName)) {
                            throw lookup.passWith(new UnknownHostException(name));
                        }
                        address.setSuccess(InetAddress.getLoopbackAddress());
                    }

                    @Override
                    protected void doResolveAll(String name, Promise<List<InetAddress>> addresses) {
                        addresses.setFailure(new UnknownHostException(name));
                    }
                }.asAddressResolver();
            }
        };
    }
}
