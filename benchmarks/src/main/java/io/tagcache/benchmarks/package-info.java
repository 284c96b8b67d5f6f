/** Runs the rows of {@code rows.txt}, each contender in JVMs of its own, and writes the report. */
@NullMarked
package io.tagcache.benchmarks;

import org.jspecify.annotations.NullMarked;
