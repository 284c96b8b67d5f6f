/**
 * Internal: which tags a statement's reads and changes have.
 *
 * <p>{@link io.tagcache.jdbc.internal.rules.Plans} looks a statement's names up, and finds for each use of a table its
 * <em>anchor</em>: columns and values such that only rows with those values can affect the result. A write becomes {@link
 * io.tagcache.jdbc.internal.rules.RowChange}s. {@link io.tagcache.jdbc.internal.rules.Tags} names both, so that the tags of a
 * read meet those of every change that can alter its result. Whatever is not understood is dropped from an anchor, which
 * is always safe.
 */
@NullMarked
package io.tagcache.jdbc.internal.rules;

import org.jspecify.annotations.NullMarked;
