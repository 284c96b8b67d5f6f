/** A blog on Spring Data JPA, with no tag and no eviction written. */
@NullMarked
package io.tagcache.benchmarks.sql.blog;

import org.jspecify.annotations.NullMarked;
