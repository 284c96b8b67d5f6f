package io.tagcache.sample.news;

public record Author(long id, String name) {}
