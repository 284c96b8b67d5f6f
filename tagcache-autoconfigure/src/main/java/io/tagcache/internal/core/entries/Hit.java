package io.tagcache.internal.core.entries;

import io.tagcache.internal.store.Header;
import org.jspecify.annotations.Nullable;

/**
 * A cached value, which is the caller's to keep.
 *
 * @param header the header of its entry
 * @param value the value
 * @param detached whether it is good for other callers only, so that this one must run its method
 */
public record Hit(Header header, @Nullable Object value, boolean detached) {}
