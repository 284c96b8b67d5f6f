/** Internal: what a database says of its tables and routines. */
@NullMarked
package io.tagcache.jdbc.internal.catalogue;

import org.jspecify.annotations.NullMarked;
