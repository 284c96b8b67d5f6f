package io.tagcache.benchmarks.shop.contenders;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.CacheManager;
import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.anno.Cached;
import com.alicp.jetcache.anno.support.GlobalCacheConfig;
import com.alicp.jetcache.template.QuickConfig;
import io.lettuce.core.RedisClient;
import io.tagcache.benchmarks.app.JetCacheSetUp;
import io.tagcache.benchmarks.shop.model.Change;
import io.tagcache.benchmarks.shop.model.Edit;
import io.tagcache.benchmarks.shop.model.ListKey;
import io.tagcache.benchmarks.shop.model.ListPage;
import io.tagcache.benchmarks.shop.model.ProductPage;
import io.tagcache.benchmarks.shop.model.Shop;
import java.util.HashSet;
import java.util.Set;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * JetCache with two levels, and no bound on the local one. After the commit it removes the keys that the write affects.
 * A front page is put together for each call: four local hits cost less than evicting it would, and are less stale.
 */
@Import(JetCacheSetUp.class)
public class JetCacheShop extends Shop {

    private static final String PRODUCTS = "products:";
    private static final String LISTS = "lists:";

    private final Cache<Long, ProductPage> products;
    private final Cache<ListKey, ListPage> lists;

    JetCacheShop(CacheManager manager) {
        this.products = manager.getOrCreateCache(twoLevels(PRODUCTS));
        this.lists = manager.getOrCreateCache(twoLevels(LISTS));
    }

    @Bean
    static GlobalCacheConfig config(RedisClient client) {
        return JetCacheSetUp.config(
                client, Integer.MAX_VALUE, key -> key instanceof ListKey list ? Long.valueOf(list.index()) : key);
    }

    private static QuickConfig twoLevels(String name) {
        return QuickConfig.newBuilder(name)
                .cacheType(CacheType.BOTH)
                .syncLocal(true)
                .build();
    }

    @Override
    @Cached(name = PRODUCTS, cacheType = CacheType.BOTH, syncLocal = true)
    public ProductPage product(long id) {
        return super.product(id);
    }

    @Override
    @Cached(name = LISTS, cacheType = CacheType.BOTH, syncLocal = true)
    public ListPage list(ListKey key) {
        return super.list(key);
    }

    @Override
    public Change edit(long id, Edit edit) {
        Change change = super.edit(id, edit);
        // Unlike remove, removeAll does not wait for Redis.
        products.removeAll(Set.of(id));
        if (change.affectsLists()) {
            lists.removeAll(new HashSet<>(catalogue.affectedPages(change)));
        }
        return change;
    }
}
