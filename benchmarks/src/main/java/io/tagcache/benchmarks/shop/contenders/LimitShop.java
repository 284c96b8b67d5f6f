package io.tagcache.benchmarks.shop.contenders;

import io.tagcache.benchmarks.shop.model.Change;
import io.tagcache.benchmarks.shop.model.Edit;
import io.tagcache.benchmarks.shop.model.ListKey;
import io.tagcache.benchmarks.shop.model.ListPage;
import io.tagcache.benchmarks.shop.model.Order;
import io.tagcache.benchmarks.shop.model.ProductPage;
import io.tagcache.benchmarks.shop.model.Shop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.springframework.beans.factory.annotation.Value;

/**
 * The limit: the tags of {@link NamedTagsShop} on a coherent cache that costs next to nothing. It needs all nodes on one
 * machine, so it is no real choice, but it shows how much of the time is the application's and the database's.
 */
public class LimitShop extends Shop {

    private final int products;
    private final SharedMemory cache;

    LimitShop(@Value("${shop.shared}") String directory, @Value("${shop.products}") int products) throws IOException {
        this.products = products;
        // There are fewer list pages than products.
        this.cache = new SharedMemory(Path.of(directory, "limit"), 2 * products, 3 * products);
    }

    @Override
    public ProductPage product(long id) {
        return cache.get((int) id, ProductPage.class, () -> super.product(id), page -> new int[] {productTag(id)});
    }

    @Override
    public ListPage list(ListKey key) {
        return cache.get(
                products + key.index(),
                ListPage.class,
                () -> super.list(key),
                page -> IntStream.concat(
                                IntStream.of(listTag(key.category(), key.order())),
                                page.cards().stream().mapToInt(card -> cardTag(card.id())))
                        .toArray());
    }

    @Override
    public Change edit(long id, Edit edit) {
        Change change = super.edit(id, edit);
        cache.evict(productTag(id));
        if (change.affectsLists()) {
            cache.evict(cardTag(id));
            for (int category : change.categories()) {
                for (Order order : Order.values()) {
                    if (change.reorders(order)) {
                        cache.evict(listTag(category, order));
                    }
                }
            }
        }
        return change;
    }

    private static int productTag(long id) {
        return (int) id;
    }

    private int cardTag(long id) {
        return products + (int) id;
    }

    private int listTag(int category, Order order) {
        return 2 * products + new ListKey(category, order, 0).index();
    }
}
