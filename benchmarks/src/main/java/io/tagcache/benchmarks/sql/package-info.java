/** The benchmarks of tags from SQL that need a database server: hit rates, the cost of following statements, and the journal. */
@NullMarked
package io.tagcache.benchmarks.sql;

import org.jspecify.annotations.NullMarked;
