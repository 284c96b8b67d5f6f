/** Internal: keys to text, values to bytes. */
@NullMarked
package io.tagcache.codec;

import org.jspecify.annotations.NullMarked;
