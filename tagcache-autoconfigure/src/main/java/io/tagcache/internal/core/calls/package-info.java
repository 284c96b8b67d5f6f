/** Internal: one call into the cache, the threads that run its steps, and the load and transaction that it is part of. */
@NullMarked
package io.tagcache.internal.core.calls;

import org.jspecify.annotations.NullMarked;
