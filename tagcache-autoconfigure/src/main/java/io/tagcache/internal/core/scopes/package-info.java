/** Internal: what keeps the entries of different tenants, users and applications apart. */
@NullMarked
package io.tagcache.internal.core.scopes;

import org.jspecify.annotations.NullMarked;
