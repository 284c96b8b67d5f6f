/** Internal: what is under way on each connection: its statements, its transaction and its settings. */
@NullMarked
package io.tagcache.jdbc.internal.session;

import org.jspecify.annotations.NullMarked;
