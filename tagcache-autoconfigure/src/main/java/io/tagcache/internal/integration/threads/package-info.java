/** Internal: carries a caller's context and its load to other threads. */
@NullMarked
package io.tagcache.internal.integration.threads;

import org.jspecify.annotations.NullMarked;
