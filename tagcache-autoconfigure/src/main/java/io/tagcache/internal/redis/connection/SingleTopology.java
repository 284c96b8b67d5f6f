package io.tagcache.internal.redis.connection;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One primary, at a fixed address or at one of several. */
final class SingleTopology extends Topology {

    private final RedisClient client;
    private final List<RedisURI> uris;
    private int current;

    SingleTopology(RedisClient client, List<RedisURI> uris) {
        super("standalone", null);
        this.client = client;
        this.uris = uris;
    }

    @Override
    Connections connect(Collection<StatefulConnection<?, ?>> opened) {
        return connect(client, uris.get(current), opened);
    }

    static Connections connect(RedisClient client, RedisURI uri, Collection<StatefulConnection<?, ?>> opened) {
        StatefulRedisConnection<byte[], byte[]> connection = client.connect(ByteArrayCodec.INSTANCE, uri);
        opened.add(connection);
        StatefulRedisConnection<byte[], byte[]> bulk = client.connect(ByteArrayCodec.INSTANCE, uri);
        opened.add(bulk);
        StatefulRedisPubSubConnection<byte[], byte[]> subscriber = client.connectPubSub(ByteArrayCodec.INSTANCE, uri);
        opened.add(subscriber);
        List<Primary> primaries = List.of(new Primary("", connection.async(), "0"));
        return new Connections(connection.async(), bulk.async(), subscriber, () -> primaries, false);
    }

    @Override
    CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connectAgain() {
        return client.connectAsync(ByteArrayCodec.INSTANCE, uris.get(current)).toCompletableFuture();
    }

    @Override
    boolean mayBeProxy() {
        return true;
    }

    @Override
    boolean tryNextAddress() {
        current = (current + 1) % uris.size();
        return current != 0;
    }
}
