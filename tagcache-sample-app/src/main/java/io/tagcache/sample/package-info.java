/** A news site on tagcache. Start reading at {@link io.tagcache.sample.news.Blocks}. */
@NullMarked
package io.tagcache.sample;

import org.jspecify.annotations.NullMarked;
