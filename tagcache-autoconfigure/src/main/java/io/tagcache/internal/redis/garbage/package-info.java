/** Internal: giving back the memory of evicted and expired entries. */
@NullMarked
package io.tagcache.internal.redis.garbage;

import org.jspecify.annotations.NullMarked;
