package io.tagcache.jdbc.internal.link;

import io.tagcache.internal.core.DerivedTags;
import io.tagcache.internal.store.Header;
import io.tagcache.jdbc.internal.rules.Tags;
import java.util.List;

/**
 * Nodes of version 0.2.0 declare no watches, and expect every write to evict its table. Writers do that while one is a
 * member, and at other times what such nodes have stored is not used.
 */
public final class OlderNodes {

    private final CacheLink link;
    private volatile boolean present;

    public OlderNodes(CacheLink link) {
        this.link = link;
    }

    public boolean arePresent() {
        DerivedTags cache = link.get();
        return present || (cache != null && cache.hasOlderNodes());
    }

    /** Returns whether writes evict an entry as it expects. */
    public boolean keepFresh(Header header) {
        return !Markers.isDerived(header) || Markers.isWatched(header) || arePresent();
    }

    /** Is called before the first write and the first read. */
    public void start() {
        present = arePresent();
    }

    /**
     * Evicts what the first such node stored before it was noticed, and what the last one has left behind, along with the
     * values that were built from that.
     */
    public void check() {
        DerivedTags cache = link.get();
        if (cache != null && cache.hasOlderNodes() != present) {
            boolean arrived = !present;
            present = true;
            cache.evict(List.of(Tags.ALL), false);
            present = arrived;
        }
    }
}
