/** The site's data and its cached blocks: all the caching code that an application needs. */
@NullMarked
package io.tagcache.sample.news;

import org.jspecify.annotations.NullMarked;
