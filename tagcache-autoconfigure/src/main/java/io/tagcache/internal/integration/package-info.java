/** Internal: what the library learns from the application's other libraries. */
@NullMarked
package io.tagcache.internal.integration;

import org.jspecify.annotations.NullMarked;
