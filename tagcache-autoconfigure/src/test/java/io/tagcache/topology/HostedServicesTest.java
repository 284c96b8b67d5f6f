package io.tagcache.topology;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import io.tagcache.outage.Scene;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.ServiceProxy;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stock servers behind a proxy, or with commands taken away, as hosted services have them. */
class HostedServicesTest extends Scene {

    private static final List<String> ROWS =
            IntStream.range(0, 8).mapToObj(row -> "row" + row).toList();

    private final RedisServer redis = closing(RedisServer.start());

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void evictionsNeedNoGetdel(boolean sharded) {
        RedisServer second = closing(RedisServer.start());
        List.of(redis, second)
                .forEach(server ->
                        server.admin().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.GETDEL)));
        Node.Builder nodes = Node.on(sharded ? closing(ServiceProxy.to(redis, second)) : redis)
                .steady();

        assertCoherent(start(nodes), start(nodes));

        assertThat(logged(Level.WARN)).isEmpty();
    }

    @Test
    void aServerThatRefusesUndeclaredKeysIsSweptToo() {
        Node node = start(Node.on(closing(ServiceProxy.to(redis))).steady());
        ROWS.forEach(row -> cache(row, node));

        node.cache(CACHE).clear();

        await().until(() -> redis.keys("*:[es]{*").isEmpty());
        assertThat(logged(Level.WARN)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shardsBehindOneAddressAreFoundWhetherOrNotItRefusesScriptsAcrossThem(boolean refuses) {
        RedisServer second = closing(RedisServer.start());
        ServiceProxy service = closing(ServiceProxy.to(redis, second));
        Node.Builder nodes =
                Node.on(refuses ? service : service.routingByFirstKey()).steady();
        Node writer = start(nodes);
        Node reader = start(nodes.properties("tagcache.near.enabled=false"));
        ROWS.forEach(row -> cache(row, writer, reader));
        assertThat(service.masters()).allMatch(shard -> !shard.keys("*:e{*").isEmpty());

        ROWS.forEach(row -> write(writer, row));

        // A node that starts now has no copy of the log, so it goes by the tags' versions.
        Node late = start(nodes);
        assertThat(ROWS).allMatch(row -> read(late, row) == 1 && read(reader, row) == 1);
        assertThat(logged(Level.WARN)).isEmpty();
    }

    @Test
    void aShardThatIsReplacedBehindOpenConnectionsEmptiesTheCache() {
        RedisServer second = closing(RedisServer.start());
        ServiceProxy service = closing(ServiceProxy.to(redis, second));
        Node node = start(patientOn(service));
        cache("a", node);
        RedisServer spare = closing(RedisServer.start());

        // The log stays where it is, so nothing in it shows the failover.
        boolean logIsOnFirst = service.masterOf(node.prefix() + ":1:control").equals(redis);
        service.failOverTo(logIsOnFirst ? redis : spare, logIsOnFirst ? spare : second);

        await().until(() -> !warnings("a restart or a failover").isEmpty());
        writeWithoutEvicting("a");
        awaitCaching(node);
        assertThat(read(node, "a")).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"master_replid2?", "master_replid2?|run_id"})
    void withNoReplicationIdAReconnectKeepsTheCacheAndARestartEmptiesIt(String hidden) {
        ServiceProxy service = closing(ServiceProxy.to(redis).withoutInfo(hidden));
        Node.Builder nodes = patientOn(service);
        Node earlier = start(nodes);
        cache("a", earlier);

        service.cut();
        await().until(() -> !warnings(UNAVAILABLE).isEmpty());
        awaitCaching(earlier);
        try (Node other = nodes.start()) {
            assertThat(isHit(other, "a")).isTrue();
        }

        earlier.close();
        redis.admin().save();
        int written;
        try (Node writer = nodes.start()) {
            written = write(writer, "a");
        }
        redis.restart();

        assertThat(read(start(nodes), "a")).isEqualTo(written);
    }

    @Test
    void aNodeThatHasNotHeardOfAnEvictionIsNotMisledByAReplicaThatHasNotEither() {
        RedisServer replica = closing(RedisServer.start("--replicaof", Redis.HOST, String.valueOf(redis.port())));
        await().until(() -> replica.info("master_link_status").equals("up"));
        ServiceProxy service = closing(ServiceProxy.to(redis));
        // With no notices, the reader hears of an eviction only at its next heartbeat.
        redis.admin().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.PUBLISH));
        Node.Builder nodes = Node.on(redis).steady().properties("tagcache.near.enabled=false");
        Node writer = start(nodes);
        writer.cache(CACHE).put("key", "old");
        Node reader = start(nodes.via(service));
        Replication.stall(redis, replica);
        service.readingFrom(replica);

        writer.cache(CACHE).put("key", "new");

        assertThat(reader.cache(CACHE).get("key", String.class)).isEqualTo("new");
    }

    @Test
    void anEvictionNoticesThatTheLogHasGoneBack() {
        Node node = start(Node.on(redis).steady().properties("tagcache.near.lease=2s"));
        String control = node.prefix() + ":1:control";
        write(node, "other");
        cache("a", node);

        redis.admin().hset(control, "head", "0");
        int written = write(node, "a");

        assertThat(read(node, "a")).isEqualTo(written);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsThatAProxySendsToALaggingReplicaAreRight(boolean lagsFromTheStart) {
        RedisServer replica = closing(RedisServer.start("--replicaof", Redis.HOST, String.valueOf(redis.port())));
        await().until(() -> replica.info("master_link_status").equals("up"));
        ServiceProxy service = closing(ServiceProxy.to(redis));
        Node.Builder nodes = Node.on(redis).steady().properties("tagcache.caches.rows.near.enabled=false");
        Node writer = start(nodes);
        nodes.via(service).properties("tagcache.near.enabled=" + !lagsFromTheStart);
        Node early = lagsFromTheStart ? null : start(nodes);
        writer.cache(CACHE).put("key", "old");
        Replication.stall(redis, replica);
        service.readingFrom(replica);
        Node reader = lagsFromTheStart ? start(nodes) : early;

        writer.cache(CACHE).put("key", "new");

        assertThat(reader.cache(CACHE).get("key", String.class)).isEqualTo("new");
        assertThat(logged(Level.WARN)).isEmpty();
    }
}
