package io.tagcache.benchmarks.app;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.CacheManager;
import com.alicp.jetcache.anno.CacheConsts;
import com.alicp.jetcache.anno.CacheInvalidate;
import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.anno.Cached;
import com.alicp.jetcache.anno.config.EnableMethodCache;
import com.alicp.jetcache.anno.support.GlobalCacheConfig;
import com.alicp.jetcache.anno.support.JetCacheBaseBeans;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.redis.lettuce.JetCacheCodec;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Fastjson2KeyConvertor;
import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import com.alicp.jetcache.template.QuickConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** JetCache on Caffeine and Lettuce. */
@EnableMethodCache(basePackages = "io.tagcache.benchmarks", proxyTargetClass = true)
@Import(JetCacheBaseBeans.class)
class JetCacheApp {

    @Bean(destroyMethod = "shutdown")
    RedisClient redisClient(@Value("${spring.data.redis.port}") int port) {
        return RedisClient.create(RedisURI.create(Node.HOST, port));
    }

    @Bean
    GlobalCacheConfig config(RedisClient client, Scenario scenario) {
        GlobalCacheConfig config = new GlobalCacheConfig();
        config.setLocalCacheBuilders(Map.of(
                CacheConsts.DEFAULT_AREA,
                CaffeineCacheBuilder.createCaffeineCacheBuilder()
                        .limit(scenario.nearEntries())
                        .expireAfterWrite(1, TimeUnit.HOURS)
                        .keyConvertor(JetCacheApp::key)));
        config.setRemoteCacheBuilders(Map.of(
                CacheConsts.DEFAULT_AREA,
                RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
                        .redisClient(client)
                        .pubSubConnection(client.connectPubSub(new JetCacheCodec()))
                        .broadcastChannel("bench")
                        .expireAfterWrite(1, TimeUnit.HOURS)
                        .keyConvertor(JetCacheApp::key)
                        .valueEncoder(Kryo5ValueEncoder.INSTANCE)
                        .valueDecoder(Kryo5ValueDecoder.INSTANCE)));
        return config;
    }

    @Bean
    Articles articles(Scenario scenario, CacheManager manager) {
        return scenario.near() ? new TwoLevel() : new Remote(manager);
    }

    /** Spares a lone id the conversion to JSON, and the SpEL, that JetCache would otherwise need for a key. */
    private static Object key(Object key) {
        Object only = key instanceof Object[] arguments && arguments.length == 1 ? arguments[0] : key;
        return only instanceof Long ? only : Fastjson2KeyConvertor.INSTANCE.apply(only);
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
