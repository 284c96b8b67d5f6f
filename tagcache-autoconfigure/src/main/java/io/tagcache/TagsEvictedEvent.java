package io.tagcache;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Published on the evicting node after an eviction by tag, for work such as purging a CDN. A transaction publishes one
 * event, after its commit. A listener that throws is logged, and does not fail the evicting call.
 *
 * @param tags the evicted tags
 */
public record TagsEvictedEvent(Set<String> tags) {

    /** Keeps an unmodifiable copy of the tags. */
    public TagsEvictedEvent {
        tags = Collections.unmodifiableSet(new LinkedHashSet<>(tags));
    }
}
