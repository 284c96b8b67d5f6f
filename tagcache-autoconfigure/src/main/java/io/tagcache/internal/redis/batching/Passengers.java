package io.tagcache.internal.redis.batching;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The tasks that wait for a write that is made anyway. They get one of their own after a millisecond with none. Setting
 * the timer for that wakes the I/O thread, so it stays set for as long as writes keep coming.
 */
final class Passengers {
    private final ScheduledExecutorService loop;
    private final Runnable write;
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean timerSet = new AtomicBoolean();
    private volatile boolean writtenLately;

    Passengers(ScheduledExecutorService loop, Runnable write) {
        this.loop = loop;
        this.write = write;
    }

    void add(Runnable task) {
        waiting.add(task);
        if (!timerSet.get() && timerSet.compareAndSet(false, true)) {
            setTimer();
        }
    }

    /** Is told that a write is being made, and returns the tasks, which the caller takes out and runs. */
    Queue<Runnable> board() {
        writtenLately = true;
        return waiting;
    }

    private void setTimer() {
        writtenLately = false;
        try {
            loop.schedule(this::tick, 1, MILLISECONDS);
        } catch (RejectedExecutionException shutDown) {
            tick();
        }
    }

    private void tick() {
        if (writtenLately) {
            setTimer();
            return;
        }
        timerSet.set(false);
        if (!waiting.isEmpty()) {
            write.run();
        }
    }
}
