/** The shop's entities, pages and services, which are the same for every contender. */
@NullMarked
package io.tagcache.benchmarks.shop.model;

import org.jspecify.annotations.NullMarked;
