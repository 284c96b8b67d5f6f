/** Internal: derives tags from SQL. */
@NullMarked
package io.tagcache.jdbc.internal;

import org.jspecify.annotations.NullMarked;
