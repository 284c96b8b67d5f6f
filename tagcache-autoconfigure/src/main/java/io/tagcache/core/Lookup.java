package io.tagcache.core;

/** What {@link Region#lookup} found: a value, or the duty to load one. */
public sealed interface Lookup permits Hit, Miss {}
