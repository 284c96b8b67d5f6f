/** Makes the application's data sources derive tags from their SQL. */
@NullMarked
package io.tagcache.jdbc.autoconfigure;

import org.jspecify.annotations.NullMarked;
