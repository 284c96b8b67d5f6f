/** Internal: empties a database's journal into evictions, and says when entries must not be served. */
@NullMarked
package io.tagcache.jdbc.internal.journal;

import org.jspecify.annotations.NullMarked;
