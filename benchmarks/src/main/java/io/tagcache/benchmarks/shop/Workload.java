package io.tagcache.benchmarks.shop;

import io.tagcache.benchmarks.app.Settings;
import io.tagcache.benchmarks.shop.model.ListKey;
import java.util.List;
import java.util.stream.Stream;

/**
 * The size of the shop and of its load. Ids and categories count from zero.
 *
 * @param products the number of products
 * @param threads the number of callers on each node
 * @param nearMegabytes the size of tagcache's near cache
 * @param writes the percentages of writes to measure, with commas between them
 * @param outside the percentage of writes at which a tenth of them come from outside, or zero to leave that out
 */
record Workload(int products, int threads, int nearMegabytes, String writes, int outside) {

    static final int PER_CATEGORY = ListKey.PAGES * ListKey.PAGE_SIZE;

    private static final String NAME_PREFIX = "Model ";

    Workload {
        if (products < 2 * PER_CATEGORY || products % PER_CATEGORY != 0) {
            throw new IllegalArgumentException(
                    "products must be a multiple of %d, and at least twice that".formatted(PER_CATEGORY));
        }
    }

    /** Returns the usual workload with settings such as {@code "products=2000 threads=2"}. */
    static Workload parse(String settings) {
        return Settings.parse(
                "products=100000 threads=8 nearMegabytes=384 writes=1,5 outside=5 " + settings, Workload.class);
    }

    /** Returns a name of the form that {@code shop.sql} gives. Names sort as their six-digit numbers do. */
    static String name(int number) {
        return NAME_PREFIX + number + " in solid oak";
    }

    static int numberIn(String name) {
        return Integer.parseInt(name, NAME_PREFIX.length(), NAME_PREFIX.length() + 6, 10);
    }

    /** Returns the category in which a product starts. It only ever moves between that and the next. */
    static int home(long id) {
        return (int) (id / PER_CATEGORY);
    }

    /** Returns what to measure. Outside writes come last, since they leave most contenders stale. */
    List<Mix> mixes() {
        return Stream.concat(
                        Stream.of(writes.split(",", -1))
                                .filter(percent -> !percent.isEmpty())
                                .map(percent -> new Mix(Integer.parseInt(percent), false)),
                        outside == 0 ? Stream.empty() : Stream.of(new Mix(outside, true)))
                .toList();
    }

    int categories() {
        return products / PER_CATEGORY;
    }

    int next(int category) {
        return (category + 1) % categories();
    }

    int previous(int category) {
        return Math.floorMod(category - 1, categories());
    }
}
