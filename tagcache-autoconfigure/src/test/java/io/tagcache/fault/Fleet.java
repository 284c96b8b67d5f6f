package io.tagcache.fault;

import static io.tagcache.testing.Waiting.await;

import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The database and three application nodes, each a JVM. The first is never killed; the last has no near cache. */
final class Fleet implements AutoCloseable {

    static final int SIZE = 3;

    private final Redis redis;
    private final Path histories;
    private final long seed;
    private final int databasePort = RedisServer.freePort();
    private final Background<NodeProcess> database = Background.call(() -> Database.start(databasePort));
    private final List<Background<NodeProcess>> nodes = new ArrayList<>();
    private int launches;
    private long operationsOfTheDead;

    Fleet(Redis redis, Path histories, long seed) {
        this.redis = redis;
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

    /** Kills a node, and starts its successor in the background. */
    void replace(int place) {
        operationsOfTheDead += Long.parseLong(node(place).call("operations"));
        node(place).kill();
        nodes.set(place, launch(place));
    }

    void awaitWarm() {
        IntStream.range(0, SIZE).forEach(this::node);
        await().until(() -> ask("operations").stream().allMatch(count -> Long.parseLong(count) > 200));
    }

    void awaitCaching() {
        await().until(() -> ask("caching").stream().allMatch(Boolean::parseBoolean));
    }

    long operations() {
        return operationsOfTheDead
                + ask("operations").stream().mapToLong(Long::parseLong).sum();
    }

    void stop() {
        nodes.forEach(node -> node.join().call("stop"));
    }

    @Override
    public void close() {
        nodes.forEach(node -> node.join().close());
        database.join().close();
    }

    private List<String> ask(String question) {
        return IntStream.range(0, SIZE)
                .filter(this::isUp)
                .mapToObj(place -> node(place).call(question))
                .toList();
    }

    private Background<NodeProcess> launch(int place) {
        int id = launches++;
        Node.Builder node = Node.on(redis)
                .jdbc()
                .beans(Rows.class, Pages.class, IoThread.class, Worker.class)
                .properties("tagcache.key-prefix=fault", "tagcache.near.enabled=" + (place < SIZE - 1))
                .properties("spring.data.redis.username=" + user(place), "spring.data.redis.password=secret")
                .properties("spring.datasource.url=" + Database.url(databasePort), "spring.datasource.username=sa")
                .properties("worker.histories=" + histories, "worker.node=" + id, "worker.seed=" + (seed + id));
        return Background.call(() -> {
            NodeProcess process = node.fork("-Dtagcache.test.log=ERROR");
            database.join();
            process.call("start");
            return process;
        });
    }
}
