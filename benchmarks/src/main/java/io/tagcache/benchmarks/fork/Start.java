package io.tagcache.benchmarks.fork;

import org.openjdk.jmh.annotations.Benchmark;

/** Times the start of the application in a new JVM, and its first cached call, so that nothing lazy is left out. */
public class Start extends Trial {

    @Benchmark
    public void start() {
        deployment.start();
        deployment.read(deployment.nodes.get(0), 0);
    }

    @Override
    void prepare() {}

    @Override
    void verify() {
        deployment.expectLoads(0, () -> deployment.read(deployment.nodes.get(0), 0));
    }
}
