package io.tagcache.benchmarks.app;

import java.util.List;

/** The cached value. Deeply immutable. */
public record Article(long id, long group, String title, List<String> paragraphs) {}
