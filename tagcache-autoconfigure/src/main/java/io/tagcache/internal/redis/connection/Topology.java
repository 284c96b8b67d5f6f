package io.tagcache.internal.redis.connection;

import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A way to reach Redis: one primary, perhaps found through Sentinel, or a Cluster. Its methods block. */
abstract class Topology {

    final String kind;

    private final @Nullable Duration confirmationLife;

    /** When the last question was asked whose answer confirmed the primaries. */
    volatile long confirmedAt = System.nanoTime();

    /** {@code confirmationLife} is null if a primary cannot be replaced while a link to it lasts. */
    Topology(String kind, @Nullable Duration confirmationLife) {
        this.kind = kind;
        this.confirmationLife = confirmationLife;
    }

    /**
     * Connects to the current primaries.
     *
     * @param opened is given every connection as it is opened, for the caller to close
     */
    abstract Connections connect(Collection<StatefulConnection<?, ?>> opened);

    /** Opens one more connection to the address of the latest link. It fails unless there is just one address. */
    CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connectAgain() {
        return CompletableFuture.failedFuture(new UnsupportedOperationException());
    }

    /** Returns whether the address may be that of a proxy. Sentinel and Cluster name the primaries themselves. */
    boolean mayBeProxy() {
        return false;
    }

    /** See {@link Connector#tryNextAddress}. */
    boolean tryNextAddress() {
        return false;
    }

    /** See {@link Connector#confirmedFor}. */
    final long confirmedFor() {
        return confirmationLife == null
                ? Long.MAX_VALUE
                : confirmationLife.toNanos() - (System.nanoTime() - confirmedAt);
    }

    /** Is told that every server of the link, asked at this time, has answered that it is still a primary. */
    void verified(long askedAt) {}

    /** Shuts down any client that this topology has made for itself. */
    void shutdown() {}

    /**
     * Connections that do not reconnect.
     *
     * @param commands routes each command to the primary of its first key
     * @param bulk does the same over other sockets, for large values
     * @param subscriber receives published messages
     * @param primaries gives the primaries as they are now, or throws if they are known to have changed
     * @param clustered whether keys are spread over slots
     */
    record Connections(
            RedisClusterAsyncCommands<byte[], byte[]> commands,
            RedisClusterAsyncCommands<byte[], byte[]> bulk,
            StatefulRedisPubSubConnection<byte[], byte[]> subscriber,
            Supplier<List<Primary>> primaries,
            boolean clustered) {}

    /**
     * One primary.
     *
     * @param name the same on every node that uses this server
     * @param commands reach this server alone
     * @param hashTag a hash tag whose keys it holds
     */
    record Primary(String name, RedisClusterAsyncCommands<byte[], byte[]> commands, String hashTag) {}
}
