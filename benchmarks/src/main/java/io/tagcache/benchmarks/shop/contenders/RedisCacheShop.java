package io.tagcache.benchmarks.shop.contenders;

import static io.tagcache.benchmarks.app.RedisCacheApp.typed;

import io.tagcache.benchmarks.shop.model.Change;
import io.tagcache.benchmarks.shop.model.Edit;
import io.tagcache.benchmarks.shop.model.FrontPage;
import io.tagcache.benchmarks.shop.model.ListPage;
import io.tagcache.benchmarks.shop.model.ProductPage;
import java.util.ArrayList;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** {@code RedisCacheManager}. After the commit, one command deletes the keys that the write affects. */
public class RedisCacheShop extends CacheableShop {

    private final StringRedisTemplate redis;

    RedisCacheShop(StringRedisTemplate redis) {
        this.redis = redis;
    }

    @Bean
    static RedisCacheManager cacheManager(RedisConnectionFactory connections) {
        return RedisCacheManager.builder(connections)
                .withCacheConfiguration(PRODUCTS, typed(ProductPage.class))
                .withCacheConfiguration(LISTS, typed(ListPage.class))
                .withCacheConfiguration(FRONTS, typed(FrontPage.class))
                .build();
    }

    @Override
    public Change edit(long id, Edit edit) {
        Change change = super.edit(id, edit);
        List<String> keys = new ArrayList<>(List.of(PRODUCTS + "::" + id));
        catalogue.affectedPages(change).forEach(page -> keys.add(LISTS + "::" + page));
        // Rebuilding a front page from its cached parts takes no query, and finding out whether it is affected would.
        for (int category : change.categories()) {
            keys.add(FRONTS + "::" + category);
        }
        redis.delete(keys);
        return change;
    }
}
