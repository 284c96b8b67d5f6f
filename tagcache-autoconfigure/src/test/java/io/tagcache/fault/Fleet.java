package io.tagcache.fault;

import static io.tagcache.testing.Waiting.await;

import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.Redis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Three application nodes, each a JVM. The first is never killed; the last has no near cache. */
final class Fleet implements AutoCloseable {

    static final int SIZE = 3;

    private final Redis redis;
    private final Path histories;
    private final long seed;
    private final Class<? extends Rows> rows;
    private final Storage storage;
    private final List<Background<NodeProcess>> nodes = new ArrayList<>();
    private final int writePause;
    private final Map<String, Long> totalsOfTheDead = new HashMap<>();
    private int launches;

    Fleet(Redis redis, Storage storage, Path histories, long seed, int writePause, Class<? extends Rows> rows) {
        this.rows = rows;
        this.writePause = writePause;
        this.redis = redis;
        this.storage = storage;
        this.histories = histories;
        this.seed = seed;
        IntStream.range(0, SIZE).forEach(place -> nodes.add(launch(place)));
    }

    /** Each node has a Redis user of its own, so that it can be cut off alone. */
    static String user(int place) {
        return "node" + place;
    }

    static Path writeAclFile(Path directory) throws IOException {
        return Files.write(
                directory.resolve("users.acl"),
                IntStream.range(0, SIZE)
                        .mapToObj(place -> "user " + user(place) + " on >secret ~* &* +@all")
                        .toList());
    }

    /** Returns a node, and waits for it if it is starting. */
    NodeProcess node(int place) {
        return nodes.get(place).join();
    }

    boolean isUp(int place) {
        return nodes.get(place).isDone();
    }

    /** Returns the place of the node with this id, which its successors take too. */
    static int placeOf(int id) {
        return id % SIZE;
    }

    /** Ends a node in the given way, and starts its successor in the background. */
    void replace(int place, Consumer<NodeProcess> ending) {
        for (String counter : List.of("operations", "evictions")) {
            totalsOfTheDead.merge(counter, Long.valueOf(node(place).call(counter)), Long::sum);
        }
        awaitCaching();
        ending.accept(node(place));
        await().until(() -> !node(place).isRunning());
        nodes.set(place, launch(place));
    }

    void awaitWarm() {
        IntStream.range(0, SIZE).forEach(this::node);
        await().until(() -> ask("operations").stream().allMatch(count -> Long.parseLong(count) > 200));
    }

    void awaitCaching() {
        await().until(() -> ask("caching").stream().allMatch(Boolean::parseBoolean));
    }

    /** Adds up the "operations" or "evictions" of all nodes so far. */
    long total(String counter) {
        return totalsOfTheDead.getOrDefault(counter, 0L)
                + ask(counter).stream().mapToLong(Long::parseLong).sum();
    }

    void stop() {
        nodes.forEach(node -> node.join().call("stop"));
    }

    @Override
    public void close() {
        nodes.forEach(node -> node.join().close());
    }

    private List<String> ask(String question) {
        return IntStream.range(0, SIZE)
                .filter(this::isUp)
                .mapToObj(place -> node(place).call(question))
                .toList();
    }

    private Background<NodeProcess> launch(int place) {
        int id = SIZE * launches++ + place;
        Node.Builder node = Node.on(redis)
                .jdbc()
                .beans(rows, Pages.class, IoThread.class, Crash.class, Worker.class)
                .properties("tagcache.key-prefix=fault", "tagcache.near.enabled=" + (place < SIZE - 1))
                .properties("spring.data.redis.username=" + user(place), "spring.data.redis.password=secret")
                .properties(storage.properties())
                .properties(
                        "worker.histories=" + histories,
                        "worker.node=" + id,
                        "worker.write-pause=" + writePause,
                        "worker.seed=" + (seed + id));
        return Background.call(() -> {
            NodeProcess process = node.fork("-Dtagcache.test.log=ERROR");
            storage.awaitReady();
            // Like a load balancer, this gives work only to a node that has been healthy for a moment.
            await().during(Duration.ofMillis(500)).until(() -> Boolean.parseBoolean(process.call("caching")));
            process.call("start");
            return process;
        });
    }
}
