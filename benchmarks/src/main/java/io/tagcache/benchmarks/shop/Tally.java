package io.tagcache.benchmarks.shop;

import java.io.Serializable;
import org.HdrHistogram.Histogram;

/** What some callers did in some time. */
final class Tally implements Serializable {

    private static final long serialVersionUID = 1;

    /** The time of each call, in nanoseconds. */
    final Histogram latencies = new Histogram(2);

    long writes;
    long queries;
    long staleProducts;
    long staleLists;
    long staleFronts;

    /** The stale reads that miss a write which had returned a second before. They are counted only with outside writes. */
    long staleByASecond;

    long compilerMillis;

    Tally add(Tally other) {
        latencies.add(other.latencies);
        writes += other.writes;
        queries += other.queries;
        staleProducts += other.staleProducts;
        staleLists += other.staleLists;
        staleFronts += other.staleFronts;
        staleByASecond += other.staleByASecond;
        compilerMillis += other.compilerMillis;
        return this;
    }

    /** Returns the share of that time for which a node's JIT compilers were at work. */
    double compilerShare(double seconds) {
        return compilerMillis / 1e3 / ShopBench.NODES / seconds;
    }

    long calls() {
        return latencies.getTotalCount();
    }

    long reads() {
        return calls() - writes;
    }

    long stale() {
        return staleProducts + staleLists + staleFronts;
    }
}
