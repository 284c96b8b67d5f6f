/** Internal: who the members are, and the intents that they leave behind. */
@NullMarked
package io.tagcache.internal.redis.membership;

import org.jspecify.annotations.NullMarked;
