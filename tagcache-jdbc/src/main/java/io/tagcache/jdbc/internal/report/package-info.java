/** Internal: what the endpoint and the meters show of derived tags. */
@NullMarked
package io.tagcache.jdbc.internal.report;

import org.jspecify.annotations.NullMarked;
