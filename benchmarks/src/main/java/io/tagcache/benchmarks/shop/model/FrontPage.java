package io.tagcache.benchmarks.shop.model;

import java.util.List;

/** The front page of a category: its cheapest products, with the first few of them in full. */
public record FrontPage(ListPage list, List<ProductPage> featured) {}
