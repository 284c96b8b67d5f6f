/** Shows the cache at work, through its observations, its event and its endpoint. A real site needs none of this. */
@NullMarked
package io.tagcache.sample.xray;

import org.jspecify.annotations.NullMarked;
