/** Internal: the JDBC objects that applications are given. */
@NullMarked
package io.tagcache.jdbc.internal.proxy;

import org.jspecify.annotations.NullMarked;
