package io.tagcache.benchmarks.shop.model;

import java.util.List;

/** One page of a category's products, and the number of products in the category. */
public record ListPage(List<Card> cards, long total) {}
