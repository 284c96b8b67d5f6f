package io.tagcache.benchmarks.app;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.CacheManager;
import com.alicp.jetcache.anno.CacheInvalidate;
import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.anno.Cached;
import com.alicp.jetcache.anno.support.GlobalCacheConfig;
import com.alicp.jetcache.support.Fastjson2KeyConvertor;
import com.alicp.jetcache.template.QuickConfig;
import io.lettuce.core.RedisClient;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The service on JetCache. */
@Import(JetCacheSetUp.class)
class JetCacheApp {

    /** Spares an id the conversion to JSON that JetCache would otherwise make of a key. */
    @Bean
    GlobalCacheConfig config(RedisClient client, Scenario scenario) {
        return JetCacheSetUp.config(
                client,
                scenario.nearEntries(),
                key -> key instanceof Long ? key : Fastjson2KeyConvertor.INSTANCE.apply(key));
    }

    @Bean
    Articles articles(Scenario scenario, CacheManager manager) {
        return scenario.near() ? new TwoLevel() : new Remote(manager);
    }

    public static class TwoLevel extends Articles {

        @Override
        @Cached(name = "articles:", cacheType = CacheType.BOTH, syncLocal = true)
        public Article article(long id) {
            return super.article(id);
        }

        @Override
        @Cached(name = "beans:", cacheType = CacheType.BOTH, syncLocal = true)
        public ArticleBean bean(long id) {
            return super.bean(id);
        }

        @Override
        @Cached(name = "shaped:", cacheType = CacheType.BOTH, syncLocal = true)
        public Object shaped(long id) {
            return super.shaped(id);
        }

        @Override
        @Cached(name = "composite:", cacheType = CacheType.BOTH, syncLocal = true)
        public Article composite(String tenant, long id, Edition edition) {
            return super.composite(tenant, id, edition);
        }

        @Override
        @Cached(name = "nested:", key = "#id", cacheType = CacheType.BOTH, syncLocal = true)
        public Article nested(long id, Articles proxy) {
            return super.nested(id, proxy);
        }

        @Override
        @CacheInvalidate(name = "articles:")
        public void edit(long id) {}
    }

    public static class Remote extends Articles {

        private final Cache<Long, Article> cache;

        Remote(CacheManager manager) {
            this.cache = manager.getOrCreateCache(
                    QuickConfig.newBuilder("batch:").cacheType(CacheType.REMOTE).build());
        }

        @Override
        @Cached(name = "articles:", cacheType = CacheType.REMOTE)
        public Article article(long id) {
            return super.article(id);
        }

        /** JetCache has no annotation for batches. */
        @Override
        public Map<Long, Article> batch(List<Long> ids) {
            Map<Long, Article> articles = cache.getAll(new HashSet<>(ids));
            if (articles == null || articles.size() < ids.size()) {
                articles = super.batch(ids);
                cache.putAll(articles);
            }
            return articles;
        }
    }
}
