/** Properties, wiring and failure analysis. */
@NullMarked
package io.tagcache.autoconfigure;

import org.jspecify.annotations.NullMarked;
