package io.tagcache.promise;

import io.tagcache.TagCache;
import io.tagcache.testing.Node;
import java.util.Arrays;
import java.util.List;

/** Two nodes of one application, as the parts of {@link Promises} see them. */
interface Pair {

    Node first();

    Node second();

    /** Returns the name of an empty cache that belongs to the running test. */
    String cacheName();

    /** Returns how often to repeat a long loop that would ideally run this often. */
    default int rounds(int ideally) {
        return ideally;
    }

    /** Returns the test's cache on the first node. */
    default TagCache here() {
        return first().cache(cacheName());
    }

    /** Returns the test's cache on the second node. */
    default TagCache there() {
        return second().cache(cacheName());
    }

    /** Returns the test's cache on each node in turn. */
    default TagCache on(int turn) {
        return turn % 2 == 0 ? here() : there();
    }

    default Node node(int turn) {
        return turn % 2 == 0 ? first() : second();
    }

    default void awaitFills() {
        first().awaitFills();
        second().awaitFills();
    }

    /** Returns what each node holds under a key. */
    default List<Object> everywhere(Object key) {
        return Arrays.asList(here().get(key, Object.class), there().get(key, Object.class));
    }
}
