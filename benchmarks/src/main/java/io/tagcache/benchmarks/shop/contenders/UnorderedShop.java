package io.tagcache.benchmarks.shop.contenders;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.benchmarks.shop.model.Change;
import io.tagcache.benchmarks.shop.model.Edit;
import io.tagcache.benchmarks.shop.model.ListKey;
import io.tagcache.benchmarks.shop.model.ListPage;
import io.tagcache.benchmarks.shop.model.ProductPage;
import io.tagcache.benchmarks.shop.model.Shop;
import org.springframework.stereotype.Component;

/** A control that evicts the pages that show the changed product, and forgets those that it joins or shifts. */
@Component("shop")
public class UnorderedShop extends Shop {

    @Override
    @CacheTagged("product:#{#id}")
    public ProductPage product(long id) {
        return super.product(id);
    }

    @Override
    @CacheTagged("product:#{#result.cards.![id]}")
    public ListPage list(ListKey key) {
        return super.list(key);
    }

    @Override
    @EvictTags("product:#{#id}")
    public Change edit(long id, Edit edit) {
        return super.edit(id, edit);
    }
}
