package io.tagcache.benchmarks.shop;

import org.openjdk.jmh.util.ListStatistics;

/** The measured iterations of one contender at one share of writes. */
final class Measurement {

    /** The calls per second of each iteration. */
    final ListStatistics rates = new ListStatistics();

    final Tally total = new Tally();

    double seconds;

    /** The seconds, of those, that the machine's host gave to others. */
    double stolenSeconds;

    void add(Tally iteration, double duration, double stolenShare) {
        rates.addValue(iteration.calls() / duration);
        total.add(iteration);
        seconds += duration;
        stolenSeconds += duration * stolenShare;
    }

    double p99() {
        return total.latencies.getValueAtPercentile(99) / 1e9;
    }

    double rate() {
        return rates.getPercentile(50);
    }
}
