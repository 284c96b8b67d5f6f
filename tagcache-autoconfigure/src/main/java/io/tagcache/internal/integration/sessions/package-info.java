/** Internal: the sessions of JPA and MyBatis, which give data again with no query. */
@NullMarked
package io.tagcache.internal.integration.sessions;

import org.jspecify.annotations.NullMarked;
