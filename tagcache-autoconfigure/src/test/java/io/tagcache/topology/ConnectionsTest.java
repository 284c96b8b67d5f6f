package io.tagcache.topology;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.lettuce.core.ClientOptions;
import io.tagcache.outage.Scene;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

class ConnectionsTest extends Scene {

    private final RedisServer redis = closing(RedisServer.start());

    @Test
    void theApplicationsOwnClientKeepsItsOptionsAndItsConnection() {
        Node node = start(Node.on(redis));
        StringRedisTemplate template = node.bean(StringRedisTemplate.class);
        LettuceConnectionFactory factory = node.bean(LettuceConnectionFactory.class);
        template.opsForValue().set("own", "value");
        awaitCaching(node);

        redis.freeze();
        awaitOutage(node);
        redis.thaw();

        ClientOptions options = factory.getRequiredNativeClient().getOptions();
        assertThat(options)
                .isSameAs(factory.getClientConfiguration().getClientOptions().orElseThrow());
        assertThat(options.isAutoReconnect()).isTrue();
        assertThat(options.getDisconnectedBehavior()).isEqualTo(ClientOptions.DisconnectedBehavior.DEFAULT);
        assertThat(factory.getClientConfiguration().getCommandTimeout()).isEqualTo(Duration.ofSeconds(60));
        assertThat(redis.admin().clientList()).containsOnlyOnce("cmd=set ");
        assertThat(template.opsForValue().get("own")).isEqualTo("value");
    }

    @Test
    void aUrlGivesTheAddressThePasswordAndTheDatabase() {
        RedisServer guarded = closing(RedisServer.start("--requirepass", "secret"));

        Node node = start(patientOn(redis)
                .properties("spring.data.redis.url=redis://:secret@" + guarded.address() + "/2")
                .properties("spring.data.redis.client-name=shop"));

        awaitCaching(node);
        assertThat(guarded.info("db2")).isNotEmpty();
        assertThat(guarded.admin().clientList()).contains("name=shop");
    }

    @Test
    void thePrimaryIsFoundInAStaticListWithReplicas() {
        RedisServer replica = closing(RedisServer.start("--replicaof", Redis.HOST, String.valueOf(redis.port())));
        await().until(() -> replica.info("master_link_status").equals("up"));
        var servers = new RedisStaticMasterReplicaConfiguration(Redis.HOST, replica.port());
        servers.addNode(Redis.HOST, redis.port());

        Node node = start(patientOn(redis).bean(LettuceConnectionFactory.class, new LettuceConnectionFactory(servers)));

        assertThat(status(node).outage()).isNull();
        awaitCaching(node);
    }

    @Test
    void outagesLeaveNoConnectionBehind() {
        TcpProxy network = closing(TcpProxy.to(redis));
        Node node = start(Node.on(network));
        String connections = redis.info("connected_clients");

        network.delay(Duration.ofMillis(300));
        awaitOutage(node);
        network.restore();

        awaitCaching(node);
        await().until(() -> redis.info("connected_clients").equals(connections));
        node.close();
        await().until(() -> redis.info("connected_clients").equals("1"));
    }

    @Test
    void closingLeavesNoThreadAndNoWarningBehind() {
        RedisServer stopped = closing(RedisServer.start());
        stopped.stop();
        RedisCluster cluster = RedisCluster.shared();
        Set<Thread> before = libraryThreads();
        List<Node> nodes = List.of(start(patientOn(redis)), start(patientOn(cluster)), start(patientOn(stopped)));
        nodes.forEach(node -> read(node, "a"));
        Set<Thread> started = new HashSet<>(libraryThreads());
        started.removeAll(before);
        assertThat(started).isNotEmpty();

        nodes.forEach(Node::close);

        await().untilAsserted(() -> assertThat(started).noneMatch(Thread::isAlive));
        assertThat(logged(Level.WARN)).singleElement().asString().contains(UNAVAILABLE);
    }

    private static Set<Thread> libraryThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("(tagcache|lettuce)-.*"))
                .collect(Collectors.toSet());
    }
}
