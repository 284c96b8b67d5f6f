package io.tagcache;

import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.dependencies.TagRecording;
import java.util.Arrays;
import java.util.Collection;
import java.util.Set;

/** Adds tags to the value that is being loaded, and records the tags of what a piece of code reads. */
public final class CacheTags {

    private CacheTags() {}

    /**
     * Adds tags as {@link #add(Collection)} does.
     *
     * @param tags the tags, as plain text
     */
    public static void add(String... tags) {
        add(Arrays.asList(tags));
    }

    /**
     * Adds tags to the result of the cached method or loader that is running on this thread or in this coroutine.
     * Outside of one, as when caching is off, it does nothing, except that in a coroutine the tags go to any Kotlin
     * functions that are loading asynchronously: a {@code mono { }} cannot be told from other coroutines.
     *
     * @param tags the tags, as plain text
     */
    public static void add(Collection<String> tags) {
        Load load = CurrentLoad.ofCaller();
        if (load != null) {
            load.add(tags);
        }
    }

    /**
     * Begins to record the tags of the cached methods and caches that this thread calls, whether they hit or miss. That
     * includes the tags that they inherited, and those given to {@link #add}. Recordings can be nested.
     *
     * @return the recording, which must be closed on this thread
     */
    public static Recording record() {
        return TagRecording.begin();
    }

    /** The tags of what a thread has read since {@link CacheTags#record}. */
    public interface Recording extends AutoCloseable {

        /**
         * Returns the tags so far. It also works after {@link #close}. A tag of over 200 characters is given as its first
         * 80 characters and a digest.
         *
         * @return an unmodifiable copy of the tags
         */
        Set<String> tags();

        /** Stops recording the thread's calls. An asynchronous call that has begun still adds its tags when it ends. */
        @Override
        void close();
    }
}
