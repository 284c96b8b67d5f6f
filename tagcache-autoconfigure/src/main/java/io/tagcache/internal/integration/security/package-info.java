/** Internal: notices the loads that read Spring Security's context. */
@NullMarked
package io.tagcache.internal.integration.security;

import org.jspecify.annotations.NullMarked;
