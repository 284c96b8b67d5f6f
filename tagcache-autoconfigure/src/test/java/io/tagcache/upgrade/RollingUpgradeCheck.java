package io.tagcache.upgrade;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Run by {@code scripts/upgrade-test}, which builds the released commit. Its name keeps it out of the test suite. */
class RollingUpgradeCheck {

    private final String releasedClasses = Objects.requireNonNull(System.getProperty("tagcache.released.classes"));

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nodesOfBothVersionsReadAndEvictEachOthersEntries(boolean cluster) {
        Redis redis = cluster ? RedisCluster.shared() : RedisServer.shared();
        Node.Builder nodes = Node.on(redis).patient().beans(Shop.Products.class, Shop.class);
        try (NodeProcess released = nodes.fork("-cp", releasedClassPath());
                NodeProcess current = nodes.fork()) {
            assertThat(released.call("version of")).startsWith(releasedClasses);
            assertThat(current.call("version of")).doesNotStartWith(releasedClasses);
            String untouched = sharedEntry(released, current);

            for (String eviction : List.of("tag", "key", "put")) {
                assertEvicts(eviction, released, current);
                assertEvicts(eviction, current, released);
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

    /** Tries the eviction on an entry that either node has loaded. */
    private static void assertEvicts(String eviction, NodeProcess evictor, NodeProcess other) {
        for (boolean ownEntry : List.of(true, false)) {
            String id = ownEntry ? sharedEntry(evictor, other) : sharedEntry(other, evictor);

            evictor.call(eviction + " " + id + " new");

            String ifLoaded = eviction.equals("put") ? "loaded" : "new";
            assertThat(other.call("read " + id + " " + ifLoaded)).as(eviction).isEqualTo("new");
        }
    }

    /** Returns the id of an entry that one node has loaded, and that the other has read often enough to have a near copy. */
    private static String sharedEntry(NodeProcess loader, NodeProcess reader) {
        String id = UUID.randomUUID().toString();
        loader.call("read " + id + " old");
        for (int i = 0; i < 3; i++) {
            assertThat(reader.call("read " + id + " reloaded")).isEqualTo("old");
        }
        return id;
    }

    private String releasedClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).endsWith("target/classes") ? releasedClasses : entry)
                .collect(Collectors.joining(File.pathSeparator));
    }
}
