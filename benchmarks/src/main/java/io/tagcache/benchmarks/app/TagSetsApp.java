package io.tagcache.benchmarks.app;

import java.util.List;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** {@code @Cacheable} on {@link TagSets}. */
@Import({CacheableArticles.class, TagSets.class})
@ImportAutoConfiguration(RedisAutoConfiguration.class)
class TagSetsApp {

    @Bean
    SimpleCacheManager cacheManager(TagSets sets, Source source) {
        SimpleCacheManager manager = new SimpleCacheManager();
        manager.setCaches(List.of(sets.cache("articles", Article.class, (id, article) -> source.tags((Long) id))));
        return manager;
    }
}
