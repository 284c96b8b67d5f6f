package io.tagcache.sample.news;

public record Article(long id, long authorId, String section, String headline, String body) {}
