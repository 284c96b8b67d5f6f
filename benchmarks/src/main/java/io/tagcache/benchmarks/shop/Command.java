package io.tagcache.benchmarks.shop;

import java.io.Serializable;

/** What the run asks of a node. The node answers with a {@link Tally}. */
sealed interface Command extends Serializable {

    /**
     * Reads every page of the categories whose number leaves that remainder when divided by the number of nodes. In bulk,
     * one query loads all products of a category.
     */
    record ReadAll(int remainder, boolean inBulk) implements Command {}

    /** Runs the workload. */
    record Run(int threads, Mix mix, double seconds, int seed) implements Command {}
}
