/** Internal: the store on Redis. */
@NullMarked
package io.tagcache.redis;

import org.jspecify.annotations.NullMarked;
