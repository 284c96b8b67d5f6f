/** Internal: writing and following the log of evictions. */
@NullMarked
package io.tagcache.internal.redis.log;

import org.jspecify.annotations.NullMarked;
