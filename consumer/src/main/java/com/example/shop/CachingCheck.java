package com.example.shop;

import java.math.BigDecimal;
import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.util.Assert;

/** Fills, hits and evicts through the annotations and the manager. */
final class CachingCheck {

    private CachingCheck() {}

    static void run(ApplicationContext context) {
        Catalog catalog = context.getBean(Catalog.class);
        catalog.evict("catalog");
        read(catalog, 2, "at first");
        read(catalog, 0, "when cached");
        catalog.change(8);
        read(catalog, 0, "after another product changed");
        catalog.change(7);
        read(catalog, 2, "after the product changed");
        catalog.evict("brand:acme");
        read(catalog, 1, "after a tag of the result was evicted");
    }

    static void read(Catalog catalog, int expectedLoads, String when) {
        Product product = catalog.product(7);
        BigDecimal price = catalog.price(7);
        int loads = catalog.takeLoads();
        Assert.state(product.equals(new Product(7, "acme", List.of("red", "blue"))), "Read " + product + " " + when);
        Assert.state(price.equals(new BigDecimal("7.00")), "Read " + price + " " + when);
        Assert.state(loads == expectedLoads, "Expected " + expectedLoads + " loads " + when + ", but saw " + loads);
    }
}
