package io.tagcache.benchmarks.fork;

import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** What every benchmark is given: a contender, a scenario and the ports of its servers. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public abstract class Trial {

    @Param("")
    public String contender;

    @Param("")
    public String scenario;

    @Param("")
    public String ports;

    Deployment deployment;

    @Setup
    public void setUp(BenchmarkParams params) {
        deployment = new Deployment(params);
        prepare();
    }

    @TearDown
    public void tearDown() {
        try {
            verify();
        } finally {
            deployment.stop();
        }
    }

    abstract void prepare();

    /** Throws if the calls did other work than the row names. */
    abstract void verify();
}
