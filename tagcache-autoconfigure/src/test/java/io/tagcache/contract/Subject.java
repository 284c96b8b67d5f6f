package io.tagcache.contract;

import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import io.tagcache.testing.Node;

/** What the parts of {@link StoreContract} test. */
interface Subject {

    /** A cache that is set not to hold nulls. */
    String NO_NULLS = "strict";

    /** A cache whose time to live is set to under a second. */
    String SHORT_LIVED = "brief";

    Node node();

    /** Returns an empty cache that belongs to the running test. */
    TagCache cache();

    default TagCacheManager manager() {
        return node().manager();
    }

    /** Returns a second cache that belongs to the running test. */
    default TagCache otherCache() {
        return manager().getCache(cache().getName() + "-other");
    }

    /** Returns what the test's cache holds under a key, or null. */
    default Object cached(Object key) {
        return cache().get(key, Object.class);
    }
}
