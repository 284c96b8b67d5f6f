/** The application that is measured: one service, cached once by each contender. */
@NullMarked
package io.tagcache.benchmarks.app;

import org.jspecify.annotations.NullMarked;
