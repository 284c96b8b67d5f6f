package io.tagcache.benchmarks.app;

import com.alicp.jetcache.anno.CacheConsts;
import com.alicp.jetcache.anno.config.EnableMethodCache;
import com.alicp.jetcache.anno.support.GlobalCacheConfig;
import com.alicp.jetcache.anno.support.JetCacheBaseBeans;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.redis.lettuce.JetCacheCodec;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** JetCache on Caffeine and Lettuce. The application adds a bean from {@link #config}. */
@EnableMethodCache(basePackages = "io.tagcache.benchmarks", proxyTargetClass = true)
@Import(JetCacheBaseBeans.class)
public class JetCacheSetUp {

    /** Returns the settings. A method's lone argument goes to {@code convertor} by itself, which spares it SpEL. */
    public static GlobalCacheConfig config(RedisClient client, int localEntries, UnaryOperator<Object> convertor) {
        Function<Object, Object> keys =
                key -> convertor.apply(key instanceof Object[] arguments && arguments.length == 1 ? arguments[0] : key);
        GlobalCacheConfig config = new GlobalCacheConfig();
        config.setLocalCacheBuilders(Map.of(
                CacheConsts.DEFAULT_AREA,
                CaffeineCacheBuilder.createCaffeineCacheBuilder()
                        .limit(localEntries)
                        .expireAfterWrite(1, TimeUnit.HOURS)
                        .keyConvertor(keys)));
        config.setRemoteCacheBuilders(Map.of(
                CacheConsts.DEFAULT_AREA,
                RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
                        .redisClient(client)
                        .pubSubConnection(client.connectPubSub(new JetCacheCodec()))
                        .broadcastChannel("bench")
                        .expireAfterWrite(1, TimeUnit.HOURS)
                        .keyConvertor(keys)
                        .valueEncoder(Kryo5ValueEncoder.INSTANCE)
                        .valueDecoder(Kryo5ValueDecoder.INSTANCE)));
        return config;
    }

    @Bean(destroyMethod = "shutdown")
    RedisClient redisClient(@Value("${spring.data.redis.port}") int port) {
        return RedisClient.create(RedisURI.create(Node.HOST, port));
    }
}
