package io.tagcache.benchmarks.shop.model;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.Immutable;

/** A category of products. It never changes. */
@Entity
@Immutable
@Cache(usage = CacheConcurrencyStrategy.READ_ONLY)
public class Category {

    @Id
    private int id;

    private String title = "";

    public int getId() {
        return id;
    }

    public String getTitle() {
        return title;
    }
}
