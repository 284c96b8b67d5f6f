/** Internal: what a statement's text says, before its names are looked up. */
@NullMarked
package io.tagcache.jdbc.internal.parse;

import org.jspecify.annotations.NullMarked;
