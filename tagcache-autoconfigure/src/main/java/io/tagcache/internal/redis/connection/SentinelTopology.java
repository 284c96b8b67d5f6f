package io.tagcache.internal.redis.connection;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StringListOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.tagcache.internal.store.Futures;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The primary that more than half of the listed sentinels name. One sentinel's word is not enough: it may be cut off
 * together with a primary that the others have replaced, and which goes on accepting writes.
 */
final class SentinelTopology extends Topology {

    private static final Pattern REPLICA_LAG = Pattern.compile("lag=(\\d+)");

    /** Replicas report once a second, and the lag is in whole seconds. */
    private static final int MOST_LAG = 2;

    private final RedisClient client;
    private final RedisAddresses addresses;
    private final String name;
    private final Duration timeout;
    private final List<Sentinel> sentinels;

    SentinelTopology(RedisClient client, RedisAddresses addresses, String name, Duration timeout, Duration lease) {
        super("sentinel", lease);
        this.client = client;
        this.addresses = addresses;
        this.name = name;
        this.timeout = timeout;
        this.sentinels = addresses.uris().stream().map(Sentinel::new).toList();
    }

    @Override
    Connections connect(Collection<StatefulConnection<?, ?>> opened) {
        InetSocketAddress primary = elect(addresses.connectTimeout);
        RedisURI uri = addresses.uri(primary.getHostString(), primary.getPort());
        Connections connections = SingleTopology.connect(client, uri, opened);
        return new Connections(
                connections.commands(),
                connections.bulk(),
                connections.subscriber(),
                () -> {
                    confirm(primary, connections);
                    return connections.primaries().get();
                },
                false);
    }

    private void confirm(InetSocketAddress primary, Connections connections) {
        long askedAt = System.nanoTime();
        try {
            if (!elect(timeout).equals(primary)) {
                throw new RedisException("Sentinel has elected another primary");
            }
        } catch (CompletionException noQuorum) {
            askedAt = System.nanoTime();
            if (!isFollowed(connections)) {
                throw noQuorum;
            }
        }
        confirmedAt = askedAt;
    }

    /** A primary that its replicas still follow has not been replaced, whatever has become of the sentinels. */
    private boolean isFollowed(Connections connections) {
        String info = connections
                .commands()
                .info("replication")
                .toCompletableFuture()
                .orTimeout(timeout.toNanos(), NANOSECONDS)
                .exceptionally(error -> "")
                .join();
        return REPLICA_LAG
                        .matcher(info)
                        .results()
                        .mapToLong(lag -> Long.parseLong(lag.group(1)))
                        .max()
                        .orElse(Long.MAX_VALUE)
                <= MOST_LAG;
    }

    /** Asks all the sentinels at once, so that a silent one delays nothing. */
    private InetSocketAddress elect(Duration patience) {
        CompletableFuture<InetSocketAddress> elected = new CompletableFuture<>();
        RedisException noQuorum = new RedisException("no majority of the listed sentinels names one primary");
        Map<InetSocketAddress, Integer> votes = new ConcurrentHashMap<>();
        CompletableFuture.allOf(sentinels.stream()
                        .map(sentinel -> sentinel.ask().whenComplete((primary, error) -> {
                            if (error != null) {
                                noQuorum.addSuppressed(error);
                            } else if (2 * votes.merge(primary, 1, Integer::sum) > sentinels.size()) {
                                elected.complete(primary);
                            }
                        }))
                        .toArray(CompletableFuture[]::new))
                .orTimeout(patience.toNanos(), NANOSECONDS)
                .whenComplete((all, error) -> elected.completeExceptionally(noQuorum));
        return elected.join();
    }

    @Override
    void shutdown() {
        // Lettuce warns of a connection that is still closing when its client is shut down.
        Futures.each(sentinels, Sentinel::close)
                .orTimeout(Connector.SHUTDOWN_TIMEOUT.toNanos(), NANOSECONDS)
                .handle((done, error) -> true)
                .join();
    }

    /**
     * One sentinel. It is asked over an ordinary connection, since Lettuce logs each failure to open a Sentinel
     * connection.
     */
    private final class Sentinel {

        private final RedisURI uri;
        private final AtomicReference<@Nullable CompletableFuture<StatefulRedisConnection<String, String>>> current =
                new AtomicReference<>();

        Sentinel(RedisURI uri) {
            this.uri = uri;
        }

        CompletableFuture<InetSocketAddress> ask() {
            CompletableFuture<StatefulRedisConnection<String, String>> connection = connection();
            return connection
                    .thenCompose(open -> open.async()
                            .dispatch(
                                    CommandType.SENTINEL,
                                    new StringListOutput<>(StringCodec.UTF8),
                                    new CommandArgs<>(StringCodec.UTF8)
                                            .add("get-master-addr-by-name")
                                            .addValue(name)))
                    .thenApply(this::address)
                    .orTimeout(addresses.connectTimeout.toNanos(), NANOSECONDS)
                    .whenComplete((primary, error) -> {
                        if (error != null) {
                            disconnect(connection);
                        }
                    });
        }

        /** Gives a future that completes when the connection is closed. One that is still opening is not waited for. */
        CompletableFuture<Boolean> close() {
            CompletableFuture<StatefulRedisConnection<String, String>> connection = current.get();
            boolean open = connection != null && connection.isDone();
            CompletableFuture<?> closed = disconnect(connection);
            return open ? closed.handle((done, error) -> true) : CompletableFuture.completedFuture(true);
        }

        private CompletableFuture<?> disconnect(
                @Nullable CompletableFuture<StatefulRedisConnection<String, String>> connection) {
            return connection != null && current.compareAndSet(connection, null)
                    ? connection.thenCompose(StatefulConnection::closeAsync)
                    : CompletableFuture.completedFuture(true);
        }

        private CompletableFuture<StatefulRedisConnection<String, String>> connection() {
            CompletableFuture<StatefulRedisConnection<String, String>> connection = current.get();
            if (connection == null) {
                connection = client.connectAsync(StringCodec.UTF8, uri).toCompletableFuture();
                current.set(connection);
            }
            return connection;
        }

        private InetSocketAddress address(List<String> hostAndPort) {
            if (hostAndPort.size() < 2) {
                throw new RedisException("No such master: " + name);
            }
            return InetSocketAddress.createUnresolved(hostAndPort.get(0), Integer.parseInt(hostAndPort.get(1)));
        }
    }
}
