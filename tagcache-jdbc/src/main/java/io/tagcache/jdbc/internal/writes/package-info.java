/** Internal: what has been written, and its eviction. */
@NullMarked
package io.tagcache.jdbc.internal.writes;

import org.jspecify.annotations.NullMarked;
