package io.tagcache.benchmarks.app;

import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.spring.cache.RedissonSpringCacheManager;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Redisson's Spring cache. Entries have no expiry, which lets it use plain hash commands instead of scripts. */
@Import(CacheableArticles.class)
public class RedissonApp {

    public static RedissonClient connect(int port) {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://" + Node.HOST + ":" + port);
        return Redisson.create(config);
    }

    @Bean(destroyMethod = "shutdown")
    RedissonClient redisson(@Value("${spring.data.redis.port}") int port) {
        return connect(port);
    }

    @Bean
    RedissonSpringCacheManager cacheManager(RedissonClient redisson) {
        return new RedissonSpringCacheManager(redisson);
    }
}
