/** The programmatic API of tagcache. With {@code io.tagcache.annotation}, it is all that applications import. */
@NullMarked
package io.tagcache;

import org.jspecify.annotations.NullMarked;
