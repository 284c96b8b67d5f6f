package io.tagcache.benchmarks.shop.contenders;

import io.tagcache.benchmarks.shop.model.FrontPage;
import io.tagcache.benchmarks.shop.model.Shop;
import org.springframework.transaction.annotation.Transactional;

/** The shop with no cached method. The parts of a front page share one transaction. */
public class DatabaseShop extends Shop {

    @Override
    @Transactional(readOnly = true)
    public FrontPage front(int category) {
        return super.front(category);
    }
}
