package io.tagcache.benchmarks.app;

import java.time.Duration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.serializer.Jackson2JsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;

/** {@code RedisCacheManager} with a JSON serializer for each type, on Lettuce's shared connection, with no locks. */
@Import(CacheableArticles.class)
@ImportAutoConfiguration(RedisAutoConfiguration.class)
public class RedisCacheApp {

    static final Duration TTL = Duration.ofHours(1);

    /** Returns the settings of a cache for values of one type. */
    public static RedisCacheConfiguration typed(Class<?> type) {
        return RedisCacheConfiguration.defaultCacheConfig()
                .entryTtl(TTL)
                .serializeValuesWith(SerializationPair.fromSerializer(new Jackson2JsonRedisSerializer<>(type)));
    }

    @Bean
    RedisCacheManager cacheManager(RedisConnectionFactory connections) {
        return RedisCacheManager.builder(connections)
                .cacheDefaults(typed(Article.class))
                .withCacheConfiguration("beans", typed(ArticleBean.class))
                .build();
    }
}
