package io.tagcache.benchmarks.shop.model;

import org.springframework.beans.factory.annotation.Autowired;

/** The service that callers use, uncached. Each contender overrides its methods, to cache and to evict. */
@SuppressWarnings("NullAway.Init")
public class Shop {

    private static final int FEATURED = 3;

    @Autowired
    protected Catalogue catalogue;

    private Shop proxy;

    /** Gives the service its own proxy, so that the parts of a front page come from the cache. */
    public void setProxy(Shop proxy) {
        this.proxy = proxy;
    }

    public ProductPage product(long id) {
        return catalogue.product(id);
    }

    public ListPage list(ListKey key) {
        return catalogue.list(key);
    }

    public FrontPage front(int category) {
        ListPage list = proxy.list(ListKey.front(category));
        return new FrontPage(
                list,
                list.cards().stream()
                        .limit(FEATURED)
                        .map(card -> proxy.product(card.id()))
                        .toList());
    }

    public Change edit(long id, Edit edit) {
        return catalogue.edit(id, edit);
    }
}
