/** What operators see: meters, the {@code tagcache} endpoint and the health indicator. */
@NullMarked
package io.tagcache.actuate;

import org.jspecify.annotations.NullMarked;
