package io.tagcache.benchmarks.shop.model;

/** A write to one product. */
public sealed interface Edit {

    /** Sells one item, or takes a delivery if there is none left. */
    record Stock() implements Edit {}

    record Price(int cents) implements Edit {}

    record Rename(String name) implements Edit {}

    /** Moves the product to whichever of the two categories it is not in. */
    record Move(int category, int otherCategory) implements Edit {}
}
