/** Internal: the one path of every eviction, and the intents that come before it. */
@NullMarked
package io.tagcache.internal.core.evicting;

import org.jspecify.annotations.NullMarked;
