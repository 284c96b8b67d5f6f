package io.tagcache.benchmarks.sql;

import java.util.List;
import java.util.function.Function;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.RandomGenerator;
import org.apache.commons.math3.random.Well512a;

/**
 * What the users of an application do. It is the same in every run.
 *
 * @param <S> the application's service
 */
public abstract class Traffic<S> {

    protected final RandomGenerator random = new Well512a(1);

    public abstract Read<S> read();

    public abstract void write(S service);

    /** Returns a number from 1 to {@code count}. The highest, which stands for the newest row, is the most popular. */
    protected int popular(int count) {
        return count + 1 - new ZipfDistribution(random, count, 0.99).sample();
    }

    protected int any(int count) {
        return 1 + random.nextInt(count);
    }

    /** Returns one of five pages, each of which is read a quarter as often as the one before. */
    protected int page() {
        return Math.min(Integer.numberOfTrailingZeros(random.nextInt()) / 2, 4);
    }

    /** A call of a cached method. Its answer must have {@code equals}. */
    public record Read<S>(String method, List<?> arguments, Function<S, ?> call) {}
}
