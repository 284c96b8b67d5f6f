/** Internal: what a statement's text says, whatever database runs it. */
@NullMarked
package io.tagcache.jdbc.internal.sql;

import org.jspecify.annotations.NullMarked;
