package io.tagcache.internal.core.entries;

/** How the verification of a hit ended. The names are those of a meter's labels. */
public enum Verdict {
    /** The method returned what the entry holds. */
    MATCH,

    /** The method returned something else, and nothing explains that: an eviction is missing. */
    STALE,

    /** The method returned something else, and the entry was evicted meanwhile or is about to be. */
    EVICTED,

    /** The method returned something else on each run. */
    NONDETERMINISTIC,

    /** The method failed, or its result may rest on data that the cache is not meant to show. */
    INCONCLUSIVE
}
