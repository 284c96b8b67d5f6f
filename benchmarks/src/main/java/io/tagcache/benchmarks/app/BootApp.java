package io.tagcache.benchmarks.app;

import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.cache.RedisCacheConfiguration;

/** {@link TagcacheApp} with Boot's own {@code RedisCacheManager} in place of tagcache: the base for start-up time. */
@EnableAutoConfiguration
@Import(CacheableArticles.class)
public class BootApp {

    /** Returns the properties that keep tagcache out of an application. */
    public static Map<String, Object> properties() {
        List<String> tagcache = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith("io.tagcache."))
                .toList();
        return Map.of("spring.cache.type", "redis", "spring.autoconfigure.exclude", String.join(",", tagcache));
    }

    @Bean
    RedisCacheConfiguration typedJson() {
        return RedisCacheApp.typed(Article.class);
    }
}
