package io.tagcache.internal.core.evicting;

import java.util.List;

/**
 * What a method will evict, as far as can be told before it runs.
 *
 * @param known the ids that its arguments give
 * @param instead wider ids that cover those which only its result will give: caches, or everything
 * @param endsWithCaller whether its work is over when it returns, rather than when a future or publisher completes
 */
public record PlannedEviction(List<String> known, List<String> instead, boolean endsWithCaller) {}
