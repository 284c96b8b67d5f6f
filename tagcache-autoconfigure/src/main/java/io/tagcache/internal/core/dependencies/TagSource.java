package io.tagcache.internal.core.dependencies;

import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A module that derives tags from what loads read. It calls the cache through {@code DerivedTags}. */
public interface TagSource {

    /** Returns the collector for a load that begins on this thread, with what the thread has read and still holds. */
    Reads beginLoad();

    /** Is told that this thread was given data that the source did not see being read. */
    void readUnseen();

    /** Returns the tag that every entry with a derived tag has. */
    String commonTag();

    /** Returns whether the calling thread must miss the entry at a {@link System#nanoTime}. It is asked before each hit, and must be quick. */
    boolean hides(Header header, long now);

    /** Returns false for an entry from the store that writes may have left stale. */
    boolean trusts(Header header);

    /** Returns the tags that an entry must have as well if a user puts it with this one, which may be any tag. */
    Collection<String> carriedWith(String tag);

    /** Returns the tags that must be evicted as well if a user evicts this one, which may be any tag. */
    Collection<String> evictedWith(String tag);

    /** Returns what the endpoint shows of the source, as an object that can be written as JSON. */
    Object report();

    /** Returns what the endpoint shows of each data source's journal, in the same way. It may query databases. */
    List<?> journalReports();

    /** Returns what keeps values from being served, for the health check. It does no I/O. */
    List<String> problems();

    /** What one load has read. */
    interface Reads {

        /** Notes that the load may have read anything. */
        void addUnseen();

        /** Is given those of the load's named tags that are known before its method runs. */
        void expect(Collection<String> named);

        /**
         * Returns what the load depends on.
         *
         * @param derived false if only the named tags count
         * @param subject what it was for, or null if that is a put
         */
        Result end(Collection<String> named, boolean derived, @Nullable Subject subject);
    }

    /** The cache and the id of the key that a load is for. */
    record Subject(String cache, String keyId) {}

    /**
     * What a load depends on.
     *
     * @param tags those to add to its named ones
     * @param age how old its data may be, if that is older than the load
     * @param cacheable false if no tags could keep it from going stale
     * @param doubts further reasons not to cache it
     */
    record Result(Collection<String> tags, @Nullable Stamp age, boolean cacheable, List<Doubt> doubts) {}
}
