package io.tagcache.benchmarks.shop;

import io.tagcache.benchmarks.app.Settings;
import io.tagcache.benchmarks.shop.model.ListKey;

/**
 * The size of the shop and of its load. Ids and categories count from zero.
 *
 * @param products the number of products
 * @param threads the number of callers on each node
 * @param nearMegabytes the size of tagcache's near cache
 */
record Workload(int products, int threads, int nearMegabytes) {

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
        return Settings.parse("products=100000 threads=8 nearMegabytes=384 " + settings, Workload.class);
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
