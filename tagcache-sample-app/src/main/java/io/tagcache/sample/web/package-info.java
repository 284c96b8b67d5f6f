/** The page and the REST API. */
@NullMarked
package io.tagcache.sample.web;

import org.jspecify.annotations.NullMarked;
