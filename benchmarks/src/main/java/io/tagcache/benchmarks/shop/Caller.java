package io.tagcache.benchmarks.shop;

import io.tagcache.benchmarks.shop.Oracle.Moment;
import io.tagcache.benchmarks.shop.model.Change;
import io.tagcache.benchmarks.shop.model.Edit;
import io.tagcache.benchmarks.shop.model.FrontPage;
import io.tagcache.benchmarks.shop.model.ListKey;
import io.tagcache.benchmarks.shop.model.ListPage;
import io.tagcache.benchmarks.shop.model.Order;
import io.tagcache.benchmarks.shop.model.ProductPage;
import io.tagcache.benchmarks.shop.model.Shop;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.RandomGenerator;
import org.apache.commons.math3.random.Well512a;

/** One thread's calls, one after another. Its seed gives every contender the same ones. */
final class Caller {

    /** A prime that spreads the popular products over the categories. */
    private static final long STRIDE = 1_000_000_007;

    private final Shop shop;
    private final OutsideWriter outside;
    private final Mix mix;
    private final Workload workload;
    private final History history;
    private final Oracle oracle;
    private final RandomGenerator random;
    private final ZipfDistribution ranks;
    private final Tally tally = new Tally();

    /** When the last call began, by {@link System#nanoTime}. */
    private long began;

    Caller(Shop shop, OutsideWriter outside, Mix mix, Workload workload, History history, Oracle oracle, int seed) {
        this.shop = shop;
        this.outside = outside;
        this.mix = mix;
        this.workload = workload;
        this.history = history;
        this.oracle = oracle;
        this.random = new Well512a(seed);
        this.ranks = new ZipfDistribution(random, workload.products(), 0.99);
    }

    /** Makes calls until {@link System#nanoTime} reaches {@code end}. */
    Tally callUntil(long end) {
        while (System.nanoTime() - end < 0) {
            if (random.nextInt(100) < mix.writePercent()) {
                write();
            } else {
                read();
            }
        }
        return tally;
    }

    /** Reads a product (60%), a list (30%) or a front page (10%). A category is as popular as its products. */
    private void read() {
        long id = popularProduct();
        int category = Workload.home(id);
        int kind = random.nextInt(100);
        Moment start = oracle.now(category);
        if (kind < 60) {
            ProductPage page = timed(() -> shop.product(id));
            tally.staleProducts += countStale(start, moment -> oracle.isStale(page, moment));
        } else if (kind < 90) {
            // Each page is read half as often as the one before it.
            int number = Math.min(Integer.numberOfTrailingZeros(random.nextInt()), ListKey.PAGES - 1);
            ListKey key = new ListKey(category, random.nextBoolean() ? Order.PRICE : Order.NAME, number);
            ListPage page = timed(() -> shop.list(key));
            tally.staleLists += countStale(start, moment -> oracle.isStale(key, page, moment));
        } else {
            FrontPage page = timed(() -> shop.front(category));
            tally.staleFronts += countStale(
                    start,
                    moment -> oracle.isStale(ListKey.front(category), page.list(), moment)
                            || page.featured().stream().anyMatch(product -> oracle.isStale(product, moment)));
        }
    }

    private int countStale(Moment start, Predicate<Moment> isStale) {
        if (!isStale.test(start)) {
            return 0;
        }
        if (mix.outside() && isStale.test(oracle.aSecondBefore(began))) {
            tally.staleByASecond++;
        }
        return 1;
    }

    /** Changes the stock (70%) or the price (20%) of a popular product, or renames (5%) or moves (5%) any product. */
    private void write() {
        int kind = random.nextInt(100);
        long id = kind < 90 ? popularProduct() : random.nextInt(workload.products());
        Edit edit;
        if (kind < 70) {
            edit = new Edit.Stock();
        } else if (kind < 90) {
            edit = new Edit.Price(500 + random.nextInt(20_000));
        } else if (kind < 95) {
            edit = new Edit.Rename(Workload.name(100_000 + random.nextInt(900_000)));
        } else {
            edit = new Edit.Move(Workload.home(id), workload.next(Workload.home(id)));
        }
        boolean fromOutside = mix.outside() && random.nextInt(10) == 0;
        Change change = timed(() -> fromOutside ? outside.edit(id, edit) : shop.edit(id, edit));
        history.returned(change);
        if (mix.outside()) {
            oracle.noteTime();
        }
        tally.writes++;
    }

    private long popularProduct() {
        return ranks.sample() * STRIDE % workload.products();
    }

    private <T> T timed(Supplier<T> call) {
        began = System.nanoTime();
        T result = call.get();
        tally.latencies.recordValue(System.nanoTime() - began);
        return result;
    }
}
