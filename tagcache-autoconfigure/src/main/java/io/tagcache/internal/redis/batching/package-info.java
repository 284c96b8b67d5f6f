/** Internal: the names of keys, the scripts, and the merging of requests into few commands. */
@NullMarked
package io.tagcache.internal.redis.batching;

import org.jspecify.annotations.NullMarked;
