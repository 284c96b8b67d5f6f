package io.tagcache.benchmarks.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisFuture;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.serializer.RedisSerializer;

/**
 * Caches like those of {@link RedisCacheApp}, with a set of keys for each tag. A fill is one script, and so is an eviction.
 * On Cluster, where the keys lie in different slots, a fill is one pipeline of plain commands.
 */
public final class TagSets {

    private static final RedisScript<Void> PUT = RedisScript.of("""
            redis.call('SET', KEYS[1], ARGV[1], 'EX', %1$d)
            for i = 2, #KEYS do
              redis.call('SADD', KEYS[i], KEYS[1])
              redis.call('EXPIRE', KEYS[i], %1$d)
            end
            """.formatted(RedisCacheApp.TTL.toSeconds()));

    private static final RedisScript<Void> EVICT = RedisScript.of("""
            for _, set in ipairs(KEYS) do
              local keys = redis.call('SMEMBERS', set)
              for i = 1, #keys, 5000 do
                redis.call('UNLINK', unpack(keys, i, math.min(i + 4999, #keys)))
              end
              redis.call('UNLINK', set)
            end
            """);

    private final RedisTemplate<String, byte[]> redis = new RedisTemplate<>();
    private final RedisCacheWriter writer;
    private final @Nullable RedisClusterAsyncCommands<byte[], byte[]> cluster;

    TagSets(LettuceConnectionFactory connections) {
        this.writer = RedisCacheWriter.nonLockingRedisCacheWriter(connections);
        this.cluster = connections.getRequiredNativeClient() instanceof RedisClusterClient client
                ? client.connect(ByteArrayCodec.INSTANCE).async()
                : null;
        redis.setConnectionFactory(connections);
        redis.setKeySerializer(RedisSerializer.string());
        redis.setValueSerializer(RedisSerializer.byteArray());
        redis.afterPropertiesSet();
    }

    /** Returns a cache whose entries get the tags that {@code tags} gives for their key and value. */
    public <V> Cache cache(String name, Class<V> type, BiFunction<Object, V, List<String>> tags) {
        return new RedisCache(name, writer, RedisCacheApp.typed(type)) {
            @Override
            public void put(Object key, @Nullable Object value) {
                List<String> keys = new ArrayList<>(List.of(createCacheKey(key)));
                tags.apply(key, type.cast(Objects.requireNonNull(value))).forEach(tag -> keys.add(setOf(tag)));
                store(keys, serializeCacheValue(value));
            }

            /** Evicts the tag that has the cache's name. */
            @Override
            public void clear() {
                TagSets.this.evict(List.of(name));
            }
        };
    }

    public void evict(List<String> tags) {
        redis.execute(EVICT, tags.stream().map(TagSets::setOf).toList());
    }

    private static String setOf(String tag) {
        return "tag:" + tag;
    }

    /** Stores the value under the first key, and adds that to the sets that the others name. */
    private void store(List<String> keys, byte[] value) {
        if (cluster == null) {
            redis.execute(PUT, keys, (Object) value);
            return;
        }
        byte[] entry = keys.get(0).getBytes(UTF_8);
        List<RedisFuture<?>> replies = new ArrayList<>();
        replies.add(cluster.setex(entry, RedisCacheApp.TTL.toSeconds(), value));
        for (String set : keys.subList(1, keys.size())) {
            replies.add(cluster.sadd(set.getBytes(UTF_8), entry));
            replies.add(cluster.expire(set.getBytes(UTF_8), RedisCacheApp.TTL));
        }
        CompletableFuture.allOf(
                        replies.stream().map(RedisFuture::toCompletableFuture).toArray(CompletableFuture[]::new))
                .join();
    }
}
