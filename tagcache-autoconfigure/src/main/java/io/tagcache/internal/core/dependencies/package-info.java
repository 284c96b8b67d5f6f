/** Internal: what a running method has read, and so what its result depends on. */
@NullMarked
package io.tagcache.internal.core.dependencies;

import org.jspecify.annotations.NullMarked;
