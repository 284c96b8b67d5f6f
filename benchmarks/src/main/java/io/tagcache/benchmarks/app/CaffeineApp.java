package io.tagcache.benchmarks.app;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** {@code @Cacheable} on Caffeine, with the bound and the expiry of tagcache's near cache. */
@Import(CacheableArticles.class)
class CaffeineApp {

    @Bean
    CaffeineCacheManager cacheManager(Scenario scenario) {
        Caffeine<Object, Object> caffeine =
                Caffeine.newBuilder().maximumSize(scenario.nearEntries()).expireAfterWrite(Duration.ofHours(1));
        CaffeineCacheManager manager = new CaffeineCacheManager();
        manager.setCaffeine(caffeine);
        manager.registerCustomCache("async", caffeine.buildAsync());
        return manager;
    }
}
