package io.tagcache;

import io.tagcache.internal.core.Load;
import java.util.Arrays;
import java.util.Collection;

/** Adds tags to the value that is being loaded, for those that no expression can give. */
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
        Load load = Load.ofCaller();
        if (load != null) {
            load.add(tags);
        }
    }
}
