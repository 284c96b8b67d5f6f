package io.tagcache.internal.redis.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisException;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.tagcache.internal.store.Futures;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/**
 * One unbroken connection to one set of servers. It is never repaired: after any trouble a new link is opened, and
 * checked before use.
 */
public final class Link {

    private static final int ANSWERS_PER_TURN = 16;

    private final Topology topology;
    private final Sockets sockets;
    private final CommandWatchdog watchdog;
    private final Topology.Connections connections;
    private final CompletableFuture<?> closed;
    private final ServerProbe probe;
    private volatile ServerIdentity identity = ServerIdentity.of(List.of());
    private volatile List<String> hashTags = List.of();
    private volatile boolean hidesShards;
    private volatile Reads reads = Reads.PLAIN;

    /** How a link reads, from the cheapest to the safest. It never goes back to a cheaper way. */
    public enum Reads {
        PLAIN,
        /** There are replicas, so each read must show that a proxy has not sent it to one that lags. */
        CHECKED,
        /** Plain reads may lag, so reads are made in scripts, which proxies send to the primary. */
        SCRIPTED
    }

    Link(
            Topology topology,
            Topology.Connections connections,
            List<StatefulConnection<?, ?>> opened,
            Sockets sockets,
            Duration timeout,
            String prefix) {
        this.topology = topology;
        this.connections = connections;
        this.sockets = sockets;
        this.watchdog = new CommandWatchdog(sockets, timeout);
        this.probe = new ServerProbe(this, prefix);
        this.closed = broken().thenCompose(cause -> Futures.each(opened, StatefulConnection::closeAsync));
        // Near hits send no command that could fail. Without this listener they would go on until the next heartbeat,
        // although other nodes may be unable to deliver their evictions.
        opened.forEach(connection -> connection.addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> dropped) {
                fail(new RedisException("the connection was closed"));
            }
        }));
    }

    /** Returns whether keys are spread over shards, by Cluster or behind one address. */
    public boolean isClustered() {
        return connections.clustered() || hidesShards;
    }

    public Reads reads() {
        return reads;
    }

    public synchronized void readAtLeast(Reads safer) {
        reads = safer.compareTo(reads) > 0 ? safer : reads;
    }

    /** Returns keys that hold nothing, among which there is one for each shard. */
    public List<byte[]> keysOfAllShards() {
        return hashTags.stream().map(tag -> probe.key(tag, "")).toList();
    }

    /** Returns the I/O thread. */
    public ScheduledExecutorService loop() {
        return sockets.loop();
    }

    /**
     * Sends a command. Any error but a {@linkplain RedisErrors#isRefusal refusal} breaks the link.
     *
     * @param weight the command's size in units of about 4 KB, by which its timeout is extended
     */
    public <T> CompletableFuture<T> send(
            int weight, Function<RedisClusterAsyncCommands<byte[], byte[]>, CompletionStage<T>> command) {
        return send(weight, false, command);
    }

    /** Sends a command. One with a {@code large} value goes over a connection where only others like it wait for it. */
    public <T> CompletableFuture<T> send(
            int weight,
            boolean large,
            Function<RedisClusterAsyncCommands<byte[], byte[]>, CompletionStage<T>> command) {
        return watchdog.send(
                () -> command.apply(large ? connections.bulk() : connections.commands()),
                weight,
                RedisErrors::isRefusal);
    }

    <T> CompletableFuture<T> send(
            Function<RedisClusterAsyncCommands<byte[], byte[]>, CompletionStage<T>> command,
            Predicate<Throwable> harmless) {
        return watchdog.send(() -> command.apply(connections.commands()), 0, harmless);
    }

    /** Writes the commands that were sent in this turn of the I/O thread, without waiting for the turn to end. */
    public void flush() {
        sockets.flush();
    }

    /**
     * Hands out the answers to a merged command, a few in each turn of the I/O thread. Callers that are woken first can
     * then send their next requests while the rest are being woken, so that Redis and this JVM work at the same time.
     */
    public void answer(int count, IntConsumer answer) {
        answer(0, count, answer);
    }

    private void answer(int from, int count, IntConsumer answer) {
        int to = broken().isDone() ? count : Math.min(count, from + ANSWERS_PER_TURN);
        for (int i = from; i < to; i++) {
            answer.accept(i);
        }
        if (to < count) {
            loop().execute(() -> answer(to, count, answer));
        }
    }

    public boolean isCongested() {
        return watchdog.isCongested();
    }

    /** Breaks the link for good, which fails its commands and closes its connections. */
    public void fail(Throwable cause) {
        watchdog.fail(cause);
    }

    /** Completes with the cause when the link breaks, before any command in flight fails. */
    public CompletableFuture<Throwable> broken() {
        return watchdog.broken;
    }

    /** Blocks until the connections are closed, or for this long. */
    void close(Duration patience) {
        fail(new RedisException("the application is stopping"));
        closed.orTimeout(patience.toNanos(), TimeUnit.NANOSECONDS)
                .handle((done, error) -> true)
                .join();
    }

    public ServerIdentity identity() {
        return identity;
    }

    /** Finds out who the servers are and what is behind their address. It blocks. */
    void identify() {
        identity = ask();
        if (!connections.clustered()) {
            hidesShards = probe.findsShards();
            // No one key can show that the reads from all shards are current.
            if (hidesShards || probe.findsLaggingReads()) {
                readAtLeast(Reads.SCRIPTED);
                identity = ask();
            }
        }
    }

    /** Blocks until the servers have shown that they are still the same and still answer, or throws. */
    public void verify() {
        long askedAt = System.nanoTime();
        CompletableFuture<String> pong =
                watchdog.send(() -> connections.subscriber().async().ping(), 0, RedisErrors::isDenied);
        // This keeps an idle connection open. It may wait behind a large value, so the check does not wait for it.
        watchdog.send(() -> connections.bulk().ping(), 0, RedisErrors::isDenied);
        ServerIdentity now = ask();
        if (!now.continues(identity)) {
            throw new RedisException("a primary has been restarted, replaced or added");
        }
        identity = now;
        pong.exceptionally(Link::emptyIfDenied).join();
        topology.verified(askedAt);
    }

    /** Breaks the link if a new connection to its address leads to other data. It does not block. */
    CompletableFuture<?> checkAddress() {
        return topology.connectAgain()
                .thenCompose(other -> probe.sharesDataWith(other.async())
                        .orTimeout(Connector.SHUTDOWN_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)
                        .whenComplete((same, error) -> other.closeAsync()))
                .thenAccept(same -> {
                    if (!same) {
                        fail(new RedisException("its address now leads to another server"));
                    }
                });
    }

    private ServerIdentity ask() {
        List<Topology.Primary> primaries = connections.primaries().get();
        hashTags = hidesShards
                ? ServerProbe.HASH_TAGS
                : primaries.stream().map(Topology.Primary::hashTag).toList();
        List<ServerIdentity.Info> answers = Futures.each(
                        primaries,
                        primary -> watchdog.send(() -> primary.commands().info(), 0, RedisErrors::isDenied)
                                .exceptionally(Link::emptyIfDenied)
                                // A proxy's answer is about itself, or about any one of its shards.
                                .thenApply(text -> new ServerIdentity.Info(primary.name(), hidesShards ? "" : text)))
                .join();
        if (topology.mayBeProxy()
                && !hidesShards
                && !answers.get(0).field("connected_slaves", "").equals("0")) {
            readAtLeast(Reads.CHECKED);
        }
        return ServerIdentity.of(answers);
    }

    private static String emptyIfDenied(Throwable error) {
        if (!RedisErrors.isDenied(error)) {
            throw new RedisException(error);
        }
        return "";
    }

    /** Subscribes, and blocks until Redis has confirmed it. Returns false if the user may not. */
    public boolean subscribe(String channel, Consumer<byte[]> listener) {
        byte[] name = channel.getBytes(UTF_8);
        connections.subscriber().addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(byte[] from, byte[] message) {
                if (Arrays.equals(from, name)) {
                    listener.accept(message);
                }
            }
        });
        return watchdog.send(() -> connections.subscriber().async().subscribe(name), 0, RedisErrors::isDenied)
                .thenApply(confirmed -> channel)
                .exceptionally(Link::emptyIfDenied)
                .join()
                .equals(channel);
    }

    /** Publishes a message that may be lost. */
    public void publish(String channel, byte[] message) {
        watchdog.send(() -> connections.commands().publish(channel.getBytes(UTF_8), message), 0, error -> true);
    }
}
