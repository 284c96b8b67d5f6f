/** Internal: the followed databases, whose metadata is read in the background. */
@NullMarked
package io.tagcache.jdbc.internal.database;

import org.jspecify.annotations.NullMarked;
