package io.tagcache;

import org.jspecify.annotations.Nullable;

/**
 * A cached value and the version of the entry that held it.
 *
 * @param <T> the value's type
 * @param value the value, null if null was cached
 * @param version identifies one write of the entry; versions have no order
 * @see TagCache#compareAndSet
 */
public record Versioned<T>(@Nullable T value, long version) {}
