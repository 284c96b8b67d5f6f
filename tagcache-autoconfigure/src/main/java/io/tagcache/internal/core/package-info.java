/** Internal: the manager, which puts the parts in the subpackages together, and the programmatic API. */
@NullMarked
package io.tagcache.internal.core;

import org.jspecify.annotations.NullMarked;
