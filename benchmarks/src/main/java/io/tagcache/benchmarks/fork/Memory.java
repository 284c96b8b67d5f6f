package io.tagcache.benchmarks.fork;

import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Fills the cache once, and reports how much Redis grew for each entry. */
public class Memory extends Trial {

    public static final String BYTES = "bytes";

    @Benchmark
    public void fill(Growth growth) {
        double before = used();
        deployment.fill(deployment.scenario.keys());
        growth.bytes = (used() - before) / deployment.scenario.keys();
    }

    @Override
    void prepare() {
        deployment.start();
        // Connections and scripts take memory too, once.
        deployment.read(deployment.nodes.get(0), Integer.MAX_VALUE);
    }

    @Override
    void verify() {
        deployment.checkHits();
    }

    private double used() {
        return deployment.redis.sum("used_memory") - deployment.redis.sum("mem_clients_normal");
    }

    /** The result. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Growth {
        public double bytes;
    }
}
