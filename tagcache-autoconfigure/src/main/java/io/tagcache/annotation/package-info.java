/** The annotations that cache a method under tags and evict them. */
@NullMarked
package io.tagcache.annotation;

import org.jspecify.annotations.NullMarked;
