package io.tagcache.benchmarks.shop.model;

/** The page of one product. Its revision grows with each write. */
public record ProductPage(
        long id, String name, String description, String category, int price, int stock, int revision) {}
