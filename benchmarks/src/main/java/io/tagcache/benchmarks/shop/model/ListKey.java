package io.tagcache.benchmarks.shop.model;

/** Names one page of a category in one order. Pages count from zero. */
public record ListKey(int category, Order order, int page) {

    public static final int PAGE_SIZE = 20;

    /** The number of pages that can be asked for. */
    public static final int PAGES = 10;

    public static final int PER_CATEGORY = PAGES * Order.values().length;

    /** Returns the list that a category's front page shows. */
    public static ListKey front(int category) {
        return new ListKey(category, Order.PRICE, 0);
    }

    /** Returns a number that no other key has. The numbers start at zero and have no gaps. */
    public int index() {
        return category * PER_CATEGORY + (order == Order.PRICE ? 0 : PAGES) + page;
    }

    @Override
    public String toString() {
        return category + ":" + order + ":" + page;
    }
}
