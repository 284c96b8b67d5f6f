package io.tagcache.benchmarks.shop.model;

import org.springframework.data.domain.Sort;

/** An order in which a category can be listed. */
public enum Order {
    PRICE,
    NAME;

    Sort sort() {
        return Sort.by(this == PRICE ? "price" : "name", "id");
    }
}
