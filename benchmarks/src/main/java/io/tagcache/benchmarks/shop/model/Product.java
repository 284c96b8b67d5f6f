package io.tagcache.benchmarks.shop.model;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** A product. Its price is in cents. Only the contender that turns on Hibernate's cache is affected by {@code @Cache}. */
@Entity
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
@SuppressWarnings("NullAway.Init")
public class Product {

    @Id
    long id;

    @ManyToOne(optional = false)
    Category category;

    String name;
    String description;
    int price;
    int stock;
    int revision;

    ProductState state() {
        return new ProductState(id, category.getId(), name, price, stock, revision);
    }
}
