package io.tagcache.benchmarks.shop.contenders;

import io.tagcache.benchmarks.shop.model.FrontPage;
import io.tagcache.benchmarks.shop.model.ListKey;
import io.tagcache.benchmarks.shop.model.ListPage;
import io.tagcache.benchmarks.shop.model.ProductPage;
import io.tagcache.benchmarks.shop.model.Shop;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;

/** The reads for any Spring {@code CacheManager}. Their keys are the default ones, which cost no SpEL. */
@EnableCaching
public abstract class CacheableShop extends Shop {

    static final String PRODUCTS = "products";
    static final String LISTS = "lists";
    static final String FRONTS = "fronts";

    @Override
    @Cacheable(PRODUCTS)
    public ProductPage product(long id) {
        return super.product(id);
    }

    @Override
    @Cacheable(LISTS)
    public ListPage list(ListKey key) {
        return super.list(key);
    }

    @Override
    @Cacheable(FRONTS)
    public FrontPage front(int category) {
        return super.front(category);
    }
}
