/** An order service on MyBatis, with no tag and no eviction written. */
@NullMarked
package io.tagcache.benchmarks.sql.orders;

import org.jspecify.annotations.NullMarked;
