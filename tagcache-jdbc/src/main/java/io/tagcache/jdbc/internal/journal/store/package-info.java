/** Internal: the journal as a database holds it, with the SQL that installs, reads and removes it. It knows no cache. */
@NullMarked
package io.tagcache.jdbc.internal.journal.store;

import org.jspecify.annotations.NullMarked;
