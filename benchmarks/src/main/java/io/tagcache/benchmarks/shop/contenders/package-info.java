/** The ways to cache the shop, each with its invalidation. */
@NullMarked
package io.tagcache.benchmarks.shop.contenders;

import org.jspecify.annotations.NullMarked;
