package io.tagcache.testing;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A place where a thread stops until the test lets it go on. It forces the order of a race. */
public final class Gate {

    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch opened = new CountDownLatch(1);

    /** Stops the calling thread until the gate is open. */
    public void pass() {
        reached.countDown();
        await(opened, "The gate was never opened");
    }

    /** Stops the calling thread until the gate is open, as a loader that has already read its value. */
    public <T> T passWith(T value) {
        pass();
        return value;
    }

    /** Waits until a thread has come to the gate. */
    public void awaitReached() {
        await(reached, "No thread came to the gate");
    }

    public boolean isReached() {
        return reached.getCount() == 0;
    }

    public void open() {
        opened.countDown();
    }

    private static void await(CountDownLatch latch, String failure) {
        try {
            if (!latch.await(Waiting.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                throw new AssertionError(failure);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted at a gate", e);
        }
    }
}
