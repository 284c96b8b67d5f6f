package io.tagcache.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.sentinel.api.StatefulRedisSentinelConnection;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One primary: at a fixed address, at one of several, or where Sentinel says. */
final class SingleTopology implements Topology {

    private final RedisClient client;
    private final List<RedisURI> uris;
    private int attempts;
    private @Nullable StatefulRedisSentinelConnection<String, String> sentinel;

    SingleTopology(ClientResources resources, ClientOptions options, List<RedisURI> uris) {
        this.client = RedisClient.create(resources);
        this.uris = uris;
        client.setOptions(options);
    }

    @Override
    public String kind() {
        return uris.get(0).getSentinels().isEmpty() ? "standalone" : "sentinel";
    }

    @Override
    public Connections connect(Collection<StatefulConnection<?, ?>> opened) {
        // A replica is turned down by the caller, and the next attempt takes the next address.
        RedisURI uri = uris.get(Math.floorMod(attempts++, uris.size()));
        SocketAddress elected = electedPrimary(uri);
        StatefulRedisConnection<byte[], byte[]> connection = client.connect(ByteArrayCodec.INSTANCE, uri);
        opened.add(connection);
        StatefulRedisPubSubConnection<byte[], byte[]> subscriber = client.connectPubSub(ByteArrayCodec.INSTANCE, uri);
        opened.add(subscriber);
        List<Primary> primaries = List.of(new Primary("", connection.async()));
        return new Connections(
                connection.async(),
                subscriber,
                () -> {
                    // After a failover the old primary may go on accepting writes for many seconds.
                    SocketAddress now = electedPrimary(uri);
                    if (now != null && !now.equals(elected)) {
                        throw new RedisException("Sentinel has elected another primary");
                    }
                    return primaries;
                },
                false);
    }

    /** Returns null if there is no Sentinel, or none answers: the primary is usable without them. */
    private @Nullable SocketAddress electedPrimary(RedisURI uri) {
        if (uri.getSentinels().isEmpty()) {
            return null;
        }
        try {
            if (sentinel == null) {
                sentinel = client.connectSentinel(uri);
            }
            return sentinel.sync().getMasterAddrByName(uri.getSentinelMasterId());
        } catch (RedisException e) {
            if (sentinel != null) {
                sentinel.close();
                sentinel = null;
            }
            return null;
        }
    }

    @Override
    public void shutdown() {
        client.shutdown(Duration.ZERO, Duration.ofSeconds(2));
    }
}
