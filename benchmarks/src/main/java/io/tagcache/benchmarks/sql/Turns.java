package io.tagcache.benchmarks.sql;

import org.openjdk.jmh.util.ListStatistics;

/**
 * The times of two pieces of work that took short turns, so that a change in the machine's speed affected them alike.
 *
 * @param base the median seconds of one run of the first
 * @param other the same for the second
 */
record Turns(double base, double other) {

    private static final long TURN_NANOS = 50_000_000;

    static Turns take(Runnable base, Runnable other, double warmUpSeconds, double seconds) {
        take(base, other, warmUpSeconds);
        return take(base, other, seconds);
    }

    private static Turns take(Runnable base, Runnable other, double seconds) {
        ListStatistics baseTimes = new ListStatistics();
        ListStatistics otherTimes = new ListStatistics();
        long start = System.nanoTime();
        do {
            baseTimes.addValue(turn(base));
            otherTimes.addValue(turn(other));
        } while (System.nanoTime() - start < seconds * 1e9);
        return new Turns(baseTimes.getPercentile(50), otherTimes.getPercentile(50));
    }

    double ratio() {
        return other / base;
    }

    private static double turn(Runnable work) {
        long start = System.nanoTime();
        int runs = 0;
        do {
            work.run();
            runs++;
        } while (System.nanoTime() - start < TURN_NANOS);
        return (System.nanoTime() - start) / 1e9 / runs;
    }
}
