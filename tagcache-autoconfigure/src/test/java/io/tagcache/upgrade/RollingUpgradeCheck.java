package io.tagcache.upgrade;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.ReleasedBuild;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Run by {@code scripts/upgrade-test}, which builds the released commits. Its name keeps it out of the test suite. */
class RollingUpgradeCheck {

    @ParameterizedTest
    @CsvSource({"e66455f, false", "e66455f, true", "63539e6, false", "63539e6, true"})
    void nodesOfBothVersionsReadAndEvictEachOthersEntries(String commit, boolean cluster) {
        ReleasedBuild build = new ReleasedBuild(commit);
        Redis redis = cluster ? RedisCluster.shared() : RedisServer.shared();
        Node.Builder nodes = Node.on(redis).patient().beans(Shop.Products.class, Shop.class);
        try (NodeProcess released = build.fork(nodes);
                NodeProcess current = nodes.fork()) {
            assertThat(released.call("version of")).startsWith(build.directory().toString());
            assertThat(current.call("version of"))
                    .doesNotStartWith(build.directory().toString());
            String untouched = sharedEntry(released, current);

            for (String eviction : List.of("tag", "key", "put")) {
                assertEvicts(eviction, released, current);
                assertEvicts(eviction, current, released);
                assertEvictsYoungEntry(eviction, released, current);
            }
            assertThat(current.call("read " + untouched + " reloaded")).isEqualTo("old");
            assertEvicts("clear", released, current);
            assertEvicts("clear", current, released);
            assertEvicts("all", current, released);

            String orphaned = sharedEntry(released, current);
            current.call("hang " + orphaned);
            current.kill();
            try (Node next = nodes.start()) {
                await().until(() -> released.call("read " + orphaned + " new").equals("new"));
                // The new node bypasses the cache while it waits for the dead one, and evicts for it once more.
                await().until(() -> released.call("read " + orphaned + " new").equals("new")
                        && next.cache("products").get(orphaned) != null);
            }
        }
    }

    @Test
    void eachOfThreeVersionsEvictsWhatAllOfThemHaveRead() {
        Node.Builder nodes = Node.on(RedisServer.shared()).patient().beans(Shop.Products.class, Shop.class);
        try (NodeProcess first = new ReleasedBuild("e66455f").fork(nodes);
                NodeProcess second = new ReleasedBuild("63539e6").fork(nodes);
                NodeProcess current = nodes.fork()) {
            List<NodeProcess> all = List.of(first, second, current);
            for (NodeProcess loader : all) {
                for (NodeProcess evictor : all) {
                    for (String eviction : List.of("tag", "key")) {
                        String id = sharedEntry(loader, current);
                        all.forEach(node -> node.call("read " + id + " old"));

                        evictor.call(eviction + " " + id);

                        assertThat(all)
                                .allSatisfy(node -> assertThat(node.call("read " + id + " new"))
                                        .isEqualTo("new"));
                    }
                }
            }
        }
    }

    /** Tries the eviction on an entry that either node has loaded. */
    private static void assertEvicts(String eviction, NodeProcess evictor, NodeProcess other) {
        for (boolean ownEntry : List.of(true, false)) {
            String id = ownEntry ? sharedEntry(evictor, other) : sharedEntry(other, evictor);

            evictor.call(eviction + " " + id + " new");

            if (eviction.equals("put")) {
                awaitVersions(id);
            }
            String ifLoaded = eviction.equals("put") ? "loaded" : "new";
            assertThat(other.call("read " + id + " " + ifLoaded)).as(eviction).isEqualTo("new");
        }
    }

    private static void assertEvictsYoungEntry(String eviction, NodeProcess released, NodeProcess current) {
        String id = UUID.randomUUID().toString();
        current.call("read " + id + " old");

        released.call(eviction + " " + id + " new");

        assertThat(current.call("read " + id + " new")).as(eviction).isEqualTo("new");
    }

    /** Version 0.1.0 may miss on an entry that is still young, which has a short life. */
    private static void awaitVersions(String id) {
        await().until(() -> Stream.of(RedisServer.shared(), RedisCluster.shared())
                .anyMatch(redis -> redis.keys("*:e{*" + id + "*").stream()
                        .anyMatch(entry -> redis.masterOf(entry).admin().ttl(entry) > 120)));
    }

    /** Returns the id of an entry that one node has loaded, and that the other has read often enough to have a near copy. */
    private static String sharedEntry(NodeProcess loader, NodeProcess reader) {
        String id = UUID.randomUUID().toString();
        loader.call("read " + id + " old");
        awaitVersions(id);
        for (int i = 0; i < 3; i++) {
            assertThat(reader.call("read " + id + " reloaded")).isEqualTo("old");
        }
        return id;
    }
}
