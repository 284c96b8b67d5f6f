/** Internal: the tags that statements read and change, and when a connection evicts them. */
@NullMarked
package io.tagcache.jdbc.internal.tags;

import org.jspecify.annotations.NullMarked;
