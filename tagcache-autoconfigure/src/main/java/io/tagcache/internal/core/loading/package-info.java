/** Internal: the way from keys to values: look up, take turns, load once and fill. */
@NullMarked
package io.tagcache.internal.core.loading;

import org.jspecify.annotations.NullMarked;
