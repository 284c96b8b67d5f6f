package io.tagcache.benchmarks.shop.contenders;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.benchmarks.shop.model.ListKey;
import io.tagcache.benchmarks.shop.model.ListPage;
import io.tagcache.benchmarks.shop.model.ProductPage;
import io.tagcache.benchmarks.shop.model.Shop;
import org.springframework.stereotype.Component;

/** tagcache with no tag and no eviction written. Only {@code tagcache-jdbc} keeps it from being stale. */
@Component("shop")
public class UntaggedShop extends Shop {

    @Override
    @CacheTagged
    public ProductPage product(long id) {
        return super.product(id);
    }

    @Override
    @CacheTagged
    public ListPage list(ListKey key) {
        return super.list(key);
    }
}
