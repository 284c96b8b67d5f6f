/** Internal: one cache, and how its entries are made, stored, overwritten and turned into hits. */
@NullMarked
package io.tagcache.internal.core.entries;

import org.jspecify.annotations.NullMarked;
