package io.tagcache.benchmarks.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisFuture;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.serializer.RedisSerializer;

/**
 * {@link RedisCacheApp} with a set of keys for each tag. A fill is one script, and so is an eviction. On Cluster, where
 * the keys lie in different slots, a fill is one pipeline of plain commands.
 */
@Import(CacheableArticles.class)
@ImportAutoConfiguration(RedisAutoConfiguration.class)
class TagSetsApp {

    private static final RedisScript<Void> PUT = RedisScript.of("""
            redis.call('SET', KEYS[1], ARGV[1], 'EX', %1$d)
            for i = 2, #KEYS do
              redis.call('SADD', KEYS[i], KEYS[1])
              redis.call('EXPIRE', KEYS[i], %1$d)
            end
            """.formatted(RedisCacheApp.TTL.toSeconds()));

    private static final RedisScript<Void> EVICT = RedisScript.of("""
            local keys = redis.call('SMEMBERS', KEYS[1])
            for i = 1, #keys, 5000 do
              redis.call('UNLINK', unpack(keys, i, math.min(i + 4999, #keys)))
            end
            redis.call('UNLINK', KEYS[1])
            """);

    @Bean
    SimpleCacheManager cacheManager(LettuceConnectionFactory connections, Source source) {
        SimpleCacheManager manager = new SimpleCacheManager();
        manager.setCaches(List.of(new TaggedCache(connections, source)));
        return manager;
    }

    private static final class TaggedCache extends RedisCache {

        private final RedisTemplate<String, byte[]> redis = new RedisTemplate<>();
        private final Source source;
        private final @Nullable RedisClusterAsyncCommands<byte[], byte[]> cluster;

        TaggedCache(LettuceConnectionFactory connections, Source source) {
            super(
                    "articles",
                    RedisCacheWriter.nonLockingRedisCacheWriter(connections),
                    RedisCacheApp.typed(Article.class));
            this.source = source;
            this.cluster = connections.getRequiredNativeClient() instanceof RedisClusterClient client
                    ? client.connect(ByteArrayCodec.INSTANCE).async()
                    : null;
            redis.setConnectionFactory(connections);
            redis.setKeySerializer(RedisSerializer.string());
            redis.setValueSerializer(RedisSerializer.byteArray());
            redis.afterPropertiesSet();
        }

        @Override
        public void put(Object key, @Nullable Object value) {
            List<String> keys = new ArrayList<>(List.of(createCacheKey(key)));
            source.tags((Long) key).forEach(tag -> keys.add("tag:" + tag));
            byte[] bytes = serializeCacheValue(toStoreValue(value));
            if (cluster == null) {
                redis.execute(PUT, keys, (Object) bytes);
            } else {
                pipeline(cluster, keys, bytes);
            }
        }

        private static void pipeline(
                RedisClusterAsyncCommands<byte[], byte[]> cluster, List<String> keys, byte[] value) {
            byte[] entry = keys.get(0).getBytes(UTF_8);
            List<RedisFuture<?>> replies = new ArrayList<>();
            replies.add(cluster.setex(entry, RedisCacheApp.TTL.toSeconds(), value));
            for (String tag : keys.subList(1, keys.size())) {
                replies.add(cluster.sadd(tag.getBytes(UTF_8), entry));
                replies.add(cluster.expire(tag.getBytes(UTF_8), RedisCacheApp.TTL));
            }
            CompletableFuture.allOf(replies.stream()
                            .map(RedisFuture::toCompletableFuture)
                            .toArray(CompletableFuture[]::new))
                    .join();
        }

        @Override
        public void clear() {
            redis.execute(EVICT, List.of("tag:articles"));
        }
    }
}
