/** Measures a shop on PostgreSQL with two nodes, and counts its stale reads. */
@NullMarked
package io.tagcache.benchmarks.shop;

import org.jspecify.annotations.NullMarked;
