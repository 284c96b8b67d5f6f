package io.tagcache.benchmarks.app;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.serializer.RedisSerializer;

/** {@link RedisCacheApp} with a set of keys for each tag. A fill is one script, and so is an eviction. */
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
    SimpleCacheManager cacheManager(RedisConnectionFactory connections, Source source) {
        SimpleCacheManager manager = new SimpleCacheManager();
        manager.setCaches(List.of(new TaggedCache(connections, source)));
        return manager;
    }

    private static final class TaggedCache extends RedisCache {

        private final RedisTemplate<String, byte[]> redis = new RedisTemplate<>();
        private final Source source;

        TaggedCache(RedisConnectionFactory connections, Source source) {
            super(
                    "articles",
                    RedisCacheWriter.nonLockingRedisCacheWriter(connections),
                    RedisCacheApp.typed(Article.class));
            this.source = source;
            redis.setConnectionFactory(connections);
            redis.setKeySerializer(RedisSerializer.string());
            redis.setValueSerializer(RedisSerializer.byteArray());
            redis.afterPropertiesSet();
        }

        @Override
        public void put(Object key, @Nullable Object value) {
            List<String> keys = new ArrayList<>(List.of(createCacheKey(key)));
            source.tags((Long) key).forEach(tag -> keys.add("tag:" + tag));
            redis.execute(PUT, keys, (Object) serializeCacheValue(toStoreValue(value)));
        }

        @Override
        public void clear() {
            redis.execute(EVICT, List.of("tag:articles"));
        }
    }
}
