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
import org.springframework.transaction.annotation.Transactional;

/**
 * tagcache with the manual's recipe for lists: a tag for the list, and one for each member. A front page is put together
 * for each call, as JetCache's is.
 */
@Component("shop")
public class NamedTagsShop extends Shop {

    @Override
    @CacheTagged("product:#{#id}")
    public ProductPage product(long id) {
        return super.product(id);
    }

    @Override
    @CacheTagged({"list:#{#key.category}:#{#key.order}", "card:#{#result.cards.![id]}"})
    public ListPage list(ListKey key) {
        return super.list(key);
    }

    @Override
    @Transactional
    @EvictTags("#{#result.tags()}")
    public Change edit(long id, Edit edit) {
        return super.edit(id, edit);
    }
}
