package io.tagcache.jdbc.internal.link;

import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.TagIds;
import io.tagcache.jdbc.internal.rules.Tags;

/** The tags through which nodes agree on what is watched. Other nodes evict them, so they are part of the stored format. */
public final class Markers {

    /** No entry has this tag. Its eviction tells every node to read the list of watches again. */
    static final String WATCH_ADDED = "sql-watch";

    /** No entry has this tag. A write that changed nothing logs it, to learn of the evictions before it. */
    public static final String NO_CHANGE = "sql-unchanged";

    /** An entry has this tag if what it depends on was declared. Those of version 0.2.0 lack it. */
    public static final String WATCHED = "sql-watched";

    /** An entry has this tag if a write that began before its watches were declared may have yet to commit. */
    public static final String WATCHED_LATELY = "sql-watched-lately";

    /** An entry has this tag if it was made beside a journal, so that a node that has not reached the database knows. */
    public static final String JOURNALED = "sql-journaled";

    private static final String JOURNALED_ID = TagIds.ofTag(JOURNALED);
    private static final String DERIVED_ID = TagIds.ofTag(Tags.ALL);
    private static final String WATCHED_ID = TagIds.ofTag(WATCHED);

    private Markers() {}

    public static boolean isDerived(Header header) {
        return header.tags().contains(DERIVED_ID);
    }

    public static boolean isJournaled(Header header) {
        return header.tags().contains(JOURNALED_ID);
    }

    static boolean isWatched(Header header) {
        return header.tags().contains(WATCHED_ID);
    }
}
