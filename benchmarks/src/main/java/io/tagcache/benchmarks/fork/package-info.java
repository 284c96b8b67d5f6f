/** What runs in a forked JVM: the JMH benchmarks, and the checks that they measure what they say. */
@NullMarked
package io.tagcache.benchmarks.fork;

import org.jspecify.annotations.NullMarked;
