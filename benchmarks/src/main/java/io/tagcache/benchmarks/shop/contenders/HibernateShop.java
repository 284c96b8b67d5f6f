package io.tagcache.benchmarks.shop.contenders;

import io.tagcache.benchmarks.app.RedissonApp;
import java.util.Map;
import org.hibernate.boot.registry.StandardServiceRegistry;
import org.hibernate.cfg.CacheSettings;
import org.redisson.api.RedissonClient;
import org.redisson.hibernate.RedissonRegionFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.orm.jpa.HibernatePropertiesCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Hibernate's second-level and query caches on Redisson, with ids as keys, and no expiry or bound to keep up. */
@Import(DatabaseShop.class)
class HibernateShop {

    @Bean
    HibernatePropertiesCustomizer regions(@Value("${spring.data.redis.port}") int port) {
        return properties -> {
            properties.put(CacheSettings.CACHE_REGION_FACTORY, new Regions(port));
            properties.put(CacheSettings.CACHE_KEYS_FACTORY, "simple");
        };
    }

    /** Takes the server's port in place of a configuration file. */
    private static final class Regions extends RedissonRegionFactory {

        private static final long serialVersionUID = 1;

        private final int port;

        Regions(int port) {
            this.port = port;
        }

        @Override
        @SuppressWarnings("rawtypes")
        protected RedissonClient createRedissonClient(StandardServiceRegistry registry, Map properties) {
            return RedissonApp.connect(port);
        }
    }
}
