package io.tagcache.promise;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Fills a cache in bulk. */
final class Fills {

    private static final int BATCH = 1000;

    private Fills() {}

    /** Loads the keys from zero up to the count, each with its own number as its value. */
    static void fill(TagCache cache, int count, Function<Integer, EntryOptions> options) {
        for (int from = 0; from < count; from += BATCH) {
            List<Integer> keys =
                    IntStream.range(from, Math.min(count, from + BATCH)).boxed().toList();
            cache.getAll(keys, options, missing -> missing.stream().collect(Collectors.toMap(key -> key, key -> key)));
        }
    }
}
