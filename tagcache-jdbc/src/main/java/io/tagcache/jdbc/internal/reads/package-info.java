/** Internal: what each load has read, and the tags that follow from it. */
@NullMarked
package io.tagcache.jdbc.internal.reads;

import org.jspecify.annotations.NullMarked;
