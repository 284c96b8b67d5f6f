package io.tagcache.benchmarks.shop.contenders;

import io.tagcache.benchmarks.app.TagSets;
import io.tagcache.benchmarks.shop.model.Change;
import io.tagcache.benchmarks.shop.model.Edit;
import io.tagcache.benchmarks.shop.model.FrontPage;
import io.tagcache.benchmarks.shop.model.ListKey;
import io.tagcache.benchmarks.shop.model.ListPage;
import io.tagcache.benchmarks.shop.model.ProductPage;
import java.util.ArrayList;
import java.util.List;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Hand-written tag sets, with the tags of {@link NamedTagsShop}. After the commit, one script evicts them. */
@Import(TagSets.class)
public class TagSetsShop extends CacheableShop {

    private final TagSets sets;

    TagSetsShop(TagSets sets) {
        this.sets = sets;
    }

    @Bean
    static SimpleCacheManager cacheManager(TagSets sets) {
        SimpleCacheManager manager = new SimpleCacheManager();
        manager.setCaches(List.of(
                sets.cache(PRODUCTS, ProductPage.class, (id, page) -> List.of("product:" + id)),
                sets.cache(LISTS, ListPage.class, (key, page) -> tags((ListKey) key, page)),
                sets.cache(FRONTS, FrontPage.class, (category, page) -> {
                    List<String> tags = tags(ListKey.front((Integer) category), page.list());
                    page.featured().forEach(product -> tags.add("product:" + product.id()));
                    return tags;
                })));
        return manager;
    }

    private static List<String> tags(ListKey key, ListPage page) {
        List<String> tags = new ArrayList<>(List.of("list:" + key.category() + ":" + key.order()));
        page.cards().forEach(card -> tags.add("card:" + card.id()));
        return tags;
    }

    @Override
    public Change edit(long id, Edit edit) {
        Change change = super.edit(id, edit);
        sets.evict(change.tags());
        return change;
    }
}
