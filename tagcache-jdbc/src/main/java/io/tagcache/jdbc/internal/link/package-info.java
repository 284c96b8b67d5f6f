/** Internal: the way to the cache manager, and what all nodes share through it. */
@NullMarked
package io.tagcache.jdbc.internal.link;

import org.jspecify.annotations.NullMarked;
