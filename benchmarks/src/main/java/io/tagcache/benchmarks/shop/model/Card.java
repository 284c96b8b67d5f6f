package io.tagcache.benchmarks.shop.model;

/** What a list shows of a product. */
public record Card(long id, String name, int price, boolean inStock) {}
