/** Internal: comparing hits with what their methods return now. */
@NullMarked
package io.tagcache.internal.core.verification;

import org.jspecify.annotations.NullMarked;
