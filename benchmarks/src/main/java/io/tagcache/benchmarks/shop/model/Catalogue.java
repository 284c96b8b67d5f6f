package io.tagcache.benchmarks.shop.model;

import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.transaction.annotation.Transactional;

/** The shop's transactions. */
public class Catalogue {

    private final Products products;
    private final EntityManager entities;
    private final Consumer<Change> beforeCommit;

    /** Makes a catalogue that shows each change to {@code beforeCommit} while the product's row is locked. */
    public Catalogue(Products products, EntityManager entities, Consumer<Change> beforeCommit) {
        this.products = products;
        this.entities = entities;
        this.beforeCommit = beforeCommit;
    }

    @Transactional(readOnly = true)
    public ProductPage product(long id) {
        Product product = products.findById(id).orElseThrow();
        return new ProductPage(
                id,
                product.name,
                product.description,
                product.category.getTitle(),
                product.price,
                product.stock,
                product.revision);
    }

    @Transactional(readOnly = true)
    public ListPage list(ListKey key) {
        Page<Card> page = products.cards(
                key.category(),
                PageRequest.of(key.page(), ListKey.PAGE_SIZE, key.order().sort()));
        return new ListPage(List.copyOf(page.getContent()), page.getTotalElements());
    }

    /** Loads a category's products with one query, and runs reads that then find them in the persistence context. */
    @Transactional(readOnly = true)
    public void withProductsOf(int category, Runnable reads) {
        products.findByCategoryId(category);
        reads.run();
    }

    @Transactional
    public Change edit(long id, Edit edit) {
        Product product = products.lock(id);
        ProductState before = product.state();
        ProductState after = before.after(edit);
        if (after.category() != before.category()) {
            product.category = entities.getReference(Category.class, after.category());
        }
        product.name = after.name();
        product.price = after.price();
        product.stock = after.stock();
        product.revision = after.revision();
        Change change = before.changeTo(after);
        beforeCommit.accept(change);
        return change;
    }

    /**
     * Returns the list pages that a committed change affects, for caches that evict by key. Where the order stays the
     * same, only the page that shows the product is affected, and a query finds it.
     */
    public List<ListKey> affectedPages(Change change) {
        List<ListKey> pages = new ArrayList<>();
        for (int category : change.categories()) {
            for (Order order : Order.values()) {
                if (change.reorders(order)) {
                    for (int page = 0; page < ListKey.PAGES; page++) {
                        pages.add(new ListKey(category, order, page));
                    }
                } else if (change.affectsLists()) {
                    pages.add(pageOf(change.after(), category, order));
                }
            }
        }
        return pages;
    }

    private ListKey pageOf(Card card, int category, Order order) {
        long place = order == Order.PRICE
                ? products.countCheaper(category, card.price(), card.id())
                : products.countEarlierByName(category, card.name(), card.id());
        return new ListKey(category, order, (int) Math.min(place / ListKey.PAGE_SIZE, ListKey.PAGES - 1));
    }
}
