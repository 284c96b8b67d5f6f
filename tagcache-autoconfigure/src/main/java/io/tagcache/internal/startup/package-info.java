/** Internal: the failure that stops start-up, and its report. */
@NullMarked
package io.tagcache.internal.startup;

import org.jspecify.annotations.NullMarked;
