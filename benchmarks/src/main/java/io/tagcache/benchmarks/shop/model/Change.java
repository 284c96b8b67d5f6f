package io.tagcache.benchmarks.shop.model;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What a write did to a product, and so what has to be evicted. */
public record Change(Card before, int oldCategory, Card after, int category, int revision) {

    public long id() {
        return after.id();
    }

    /** Returns whether any list is affected. Most changes of stock affect none. */
    public boolean affectsLists() {
        return category != oldCategory || !after.equals(before);
    }

    /** Returns the categories that the product was in and is in. */
    public int[] categories() {
        return IntStream.of(oldCategory, category).distinct().toArray();
    }

    /** Returns whether products may have changed places in that order, so that any of its pages may differ. */
    public boolean reorders(Order order) {
        return category != oldCategory
                || (order == Order.PRICE
                        ? after.price() != before.price()
                        : !after.name().equals(before.name()));
    }

    /** Returns the tags to evict: the product's, its card's if that changed, and those of the reordered lists. */
    public List<String> tags() {
        List<String> tags = new ArrayList<>(List.of("product:" + id()));
        if (affectsLists()) {
            tags.add("card:" + id());
            for (int affected : categories()) {
                for (Order order : Order.values()) {
                    if (reorders(order)) {
                        tags.add("list:" + affected + ":" + order);
                    }
                }
            }
        }
        return tags;
    }
}
