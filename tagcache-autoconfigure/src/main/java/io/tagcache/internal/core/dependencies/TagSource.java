package io.tagcache.internal.core.dependencies;

import io.tagcache.internal.store.Stamp;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A module that derives tags from what loads read. It calls the cache through {@link DerivedTags}. */
public interface TagSource {

    /** Returns the collector for a load that begins on this thread, with what the thread has read and still holds. */
    Reads beginLoad();

    /** Is told that this thread was given data that the source did not see being read. */
    void readUnseen();

    /** Returns the tag that every entry with a derived tag has. */
    String commonTag();

    /** Returns the tags that an entry must have as well if a user gives it this one, which may be any tag. */
    Collection<String> carriedWith(String tag);

    /** Returns the tags that must be evicted as well if a user evicts this one, which may be any tag. */
    Collection<String> evictedWith(String tag);

    /** Returns what the endpoint shows of the source, as an object that can be written as JSON. */
    Object report();

    /** What one load has read. */
    interface Reads {

        /** Notes that the load may have read anything. */
        void addUnseen();

        Collection<String> tags();

        /** Returns false if no tags could keep the result from going stale. */
        boolean isCacheable();

        /** Returns how old the data may be, if it was read in a transaction that is older than the load. */
        @Nullable
        Stamp age();
    }
}
