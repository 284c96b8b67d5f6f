/** Internal: what a database says of its tables and functions. */
@NullMarked
package io.tagcache.jdbc.internal.schema;

import org.jspecify.annotations.NullMarked;
