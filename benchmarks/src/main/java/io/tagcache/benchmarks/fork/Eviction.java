package io.tagcache.benchmarks.fork;

import io.tagcache.benchmarks.app.Node;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;

/** Times single evictions of the tag that all entries share. Each refill checks that none of them was left. */
public class Eviction extends Trial {

    private static final long WARM_UP = TimeUnit.SECONDS.toNanos(6);
    private static final long PAUSE_MILLIS = 60;

    private long unusedId;

    @Benchmark
    public void evict() {
        deployment.nodes.get(0).articles().editAll();
    }

    @Setup(Level.Iteration)
    public void refill() throws InterruptedException {
        deployment.fill(deployment.scenario.keys());
        // Evictions in quick succession share an intent. The pause rules that out for a short fill, as for a long one.
        Thread.sleep(PAUSE_MILLIS);
        // A long fill pushes the eviction's code out of the processor's caches, and a short one does not.
        for (int i = 0; i < 5; i++) {
            evictAnotherTag();
        }
    }

    @Override
    void prepare() {
        deployment.start();
        // Measured evictions can be too few to get the path compiled. The first may wait out a lease.
        evict();
        for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP; ) {
            deployment.fill(1);
            evict();
            evictAnotherTag();
        }
    }

    /** A write of the tag that was just written records no intent, so only a new tag runs all of the eviction's code. */
    private void evictAnotherTag() {
        deployment.nodes.get(0).articles().edit(--unusedId);
    }

    @Override
    void verify() {
        Node last = deployment.nodes.get(deployment.nodes.size() - 1);
        deployment.expectLoads(1, () -> deployment.read(last, deployment.scenario.keys() - 1));
    }
}
