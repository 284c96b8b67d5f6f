/** Internal: reading, locking, filling and promoting entries. */
@NullMarked
package io.tagcache.internal.redis.entries;

import org.jspecify.annotations.NullMarked;
