package io.tagcache.topology;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.util.ReflectionTestUtils.getField;

import ch.qos.logback.classic.Level;
import io.lettuce.core.MigrateArgs;
import io.lettuce.core.cluster.SlotHash;
import io.tagcache.EntryOptions;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.outage.Scene;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClusterTest extends Scene {

    private static final List<String> ROWS =
            IntStream.range(0, 100).mapToObj(i -> "row" + i).toList();

    @Test
    void entriesVersionsAndSetsSpreadOverAllShardsAndEachShrinksAfterAnEviction() {
        RedisCluster cluster = RedisCluster.shared();
        Node.Builder nodes = Node.on(cluster).steady();
        Node writer = start(nodes);
        Node reader = start(nodes);
        ROWS.forEach(row -> cache(row, reader));
        // A tag has a set from its second entry on.
        IntStream.range(0, 200).forEach(i -> writer.cache(CACHE).put(i, i, EntryOptions.tags("all", "pair" + i / 2)));
        writer.awaitFills();
        for (String kind : List.of("e", "v", "s")) {
            assertThat(cluster.masters())
                    .allMatch(master -> count(master, writer, kind) > 10, "has keys of kind " + kind);
        }

        writer.manager().evictTags("all");

        assertThat(ROWS).allMatch(row -> reader.cache(CACHE).get(row) == null);
        // The version of a tag that is itself being swept is left to expire, and the cache's own set may be swept too.
        await().untilAsserted(() -> assertThat(cluster.keys(writer.prefix() + ":*:[evs]{*"))
                .isSubsetOf(writer.prefix() + ":1:v{c" + CACHE + "}"));
    }

    @Test
    void aSetShrinksAsItsEntriesExpireOnEveryShard() {
        RedisCluster cluster = RedisCluster.shared();
        Node node = start(Node.on(cluster).steady());
        cache("lasting", node);
        EntryOptions brief = EntryOptions.tags("all").ttl(Duration.ofSeconds(3));

        IntStream.range(0, 600).forEach(i -> node.cache(CACHE).get(i, brief, () -> i));
        node.awaitFills();

        String set = cluster.keys(node.prefix() + ":*:s{tall}").get(0);
        await().until(() -> cluster.masterOf(set).admin().scard(set) < 50);
        await().until(() -> cluster.keys(node.prefix() + ":*:e{*").size() == 1);
    }

    @Test
    void slotsMoveUnderLoadWithNoStaleReadAndNoOutage() {
        RedisCluster cluster = closing(RedisCluster.start());
        Node.Builder nodes = patientOn(cluster);
        Node writer = start(nodes);
        Node other = start(nodes.properties("tagcache.near.enabled=false"));
        cache("untouched", other);

        try (Traffic traffic = new Traffic(writer, other)) {
            traffic.awaitDeliveries(100);
            cluster.keys("*").stream()
                    .filter(key -> key.matches(".*(control|:[ev]\\{.*)"))
                    .forEach(key -> move(cluster, key, () -> traffic.awaitDeliveries(Traffic.ROWS)));
            assertThat(traffic.undelivered()).isZero();
        }

        assertThat(warnings(UNAVAILABLE)).isEmpty();
        assertThat(isHit(other, "untouched")).isTrue();
    }

    @Test
    void replicasTakeOverFromAKilledAndAFrozenMasterAndWhatTheyMissedStaysEvicted() {
        RedisCluster cluster = closing(RedisCluster.startWithReplicas());
        RedisServer withLog = cluster.masterOf("shop:1:control");
        // Not the shard with the log, whose replica would be seen to be behind.
        RedisServer lost = cluster.servers().get((cluster.servers().indexOf(withLog) + 1) % 3);
        Node.Builder nodes = Node.on(cluster)
                .properties("tagcache.key-prefix=shop", "spring.data.redis.cluster.nodes=" + lost.address());
        Node writer = start(nodes);
        Node other = start(nodes);
        ROWS.forEach(row -> cache(row, other));
        // Or the sweeper would drop the versions that all the rows share, and no row could come back.
        cache("lasting", other);
        Replication.stall(lost, replicaOf(cluster, lost));
        ROWS.forEach(row -> write(writer, row));

        try (Traffic traffic = new Traffic(writer, other)) {
            traffic.awaitDeliveries(50);
            lost.kill();
            awaitOutage(writer);
            awaitCaching(writer, other);
            assertThat(ROWS).allMatch(row -> read(other, row) == 1);
            assertThat(logged(Level.WARN)).allMatch(warning -> warning.contains(UNAVAILABLE));

            withLog.freeze();
            awaitOutage(writer);
            awaitCaching(writer, other);
            traffic.awaitDeliveries(50);
        }
        assertCoherent(writer, other);
    }

    @Test
    void aNodeThatIsLateToCheckItsPrimariesReadsNothingFromTheirSuccessorsAfterOneLease() {
        RedisCluster cluster = closing(RedisCluster.startWithReplicas());
        RedisServer withLog = cluster.masterOf("shop:1:control");
        RedisServer replaced = cluster.servers().get((cluster.servers().indexOf(withLog) + 1) % 3);
        Node node = start(patientOn(cluster).properties("tagcache.key-prefix=shop"));
        ROWS.forEach(row -> cache(row, node));
        cache("lasting", node);
        Replication.stall(replaced, replicaOf(cluster, replaced));
        ROWS.forEach(row -> write(node, row));

        // This holds up the thread that checks, as a starved or paused JVM does.
        synchronized (getField(node.bean(DefaultTagCacheManager.class).store(), "reconnector")) {
            long leaseEnd = System.nanoTime() + Duration.ofSeconds(1).toNanos();
            replicaOf(cluster, replaced).admin().clusterFailover(false, true);
            await().until(() -> !replaced.isMaster() && System.nanoTime() > leaseEnd);

            assertThat(ROWS).allMatch(row -> read(node, row) == 1);
        }
    }

    @Test
    void aNodeThatTookOverALeaseToJoinCachesFromItsFirstCall() {
        RedisCluster cluster = closing(RedisCluster.start());
        RedisServer withLog = cluster.masterOf("shop:1:control");
        withLog.command("CLIENT", "PAUSE", "60000", "WRITE");
        Background<Node> starting = Background.call(
                () -> patientOn(cluster).properties("tagcache.key-prefix=shop").start());
        await().during(Duration.ofMillis(1200))
                .until(() -> withLog.info("blocked_clients").equals("1"));
        withLog.command("CLIENT", "UNPAUSE");
        Node node = closing(starting.join());

        read(node, "a");

        assertThat(isHit(node, "a")).isTrue();
    }

    private static int count(RedisServer master, Node node, String kind) {
        return master.keys(node.prefix() + ":*:" + kind + "{*").size();
    }

    private static RedisServer replicaOf(RedisCluster cluster, RedisServer master) {
        return cluster.servers().get(cluster.servers().indexOf(master) + 3);
    }

    /** Moves a key's slot to the next master, as redis-cli does, with a pause at each stage. */
    private static void move(RedisCluster cluster, String key, Runnable pause) {
        int slot = SlotHash.getSlot(key);
        List<RedisServer> masters = cluster.servers();
        RedisServer from = cluster.masterOf(key);
        RedisServer to = masters.get((masters.indexOf(from) + 1) % masters.size());
        String target = to.admin().clusterMyId();
        to.admin().clusterSetSlotImporting(slot, from.admin().clusterMyId());
        from.admin().clusterSetSlotMigrating(slot, target);
        pause.run();
        while (from.admin().clusterCountKeysInSlot(slot) > 0) {
            for (String next : from.admin().clusterGetKeysInSlot(slot, 1)) {
                from.admin().migrate(Redis.HOST, to.port(), 0, 10_000, MigrateArgs.Builder.key(next));
            }
            pause.run();
        }
        to.admin().clusterSetSlotNode(slot, target);
        masters.forEach(master -> master.admin().clusterSetSlotNode(slot, target));
    }
}
