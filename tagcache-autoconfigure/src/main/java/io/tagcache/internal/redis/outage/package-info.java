/** Internal: what a node may do while Redis fails, and how it comes back. */
@NullMarked
package io.tagcache.internal.redis.outage;

import org.jspecify.annotations.NullMarked;
