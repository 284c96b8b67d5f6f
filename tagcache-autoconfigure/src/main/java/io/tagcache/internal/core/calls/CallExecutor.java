package io.tagcache.internal.core.calls;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of one call in order, one at a time, and never on the thread that brought Redis's answer. They run on
 * the calling thread for as long as it stays with the call, and on a pool afterwards.
 */
final class CallExecutor implements Executor {

    private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();

    /** The steps that are queued or running, plus one for as long as the calling thread stays. */
    private final AtomicInteger busy = new AtomicInteger(1);

    private volatile @Nullable Thread callingThread = Thread.currentThread();

    // These two are written before the count of busy steps lets another thread read them.
    private Runnable startOnPool = () -> {};
    private @Nullable Runnable nextOnPool;

    // The wait that the calling thread is to end, and when.
    private @Nullable CompletableFuture<Object> limited;
    private long limit;

    @Override
    public void execute(Runnable step) {
        steps.add(step);
        if (busy.getAndIncrement() == 0) {
            startOnPool.run();
        } else {
            wake();
        }
    }

    /** Makes the calling thread look at its condition again. */
    void wake() {
        Thread waiting = callingThread;
        if (waiting != Thread.currentThread()) {
            LockSupport.unpark(waiting);
        }
    }

    /** Completes a wait at the given time at the latest. The calling thread keeps the time itself, which spares waking a timer. */
    void limitWait(CompletableFuture<Object> wait, long until) {
        if (isOnCallingThread() && (limited == null || limited.isDone())) {
            limited = wait;
            limit = until;
        } else {
            wait.completeOnTimeout(false, until - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
    }

    /** Returns whether no step is queued or running. Only the calling thread may ask, before it has gone. */
    boolean isIdle() {
        return busy.get() == 1;
    }

    boolean isOnCallingThread() {
        return callingThread != null;
    }

    /**
     * Runs steps on the calling thread while the condition holds. Parking holds no monitor, so it pins no virtual
     * thread. An interrupt is reported, and the thread keeps its flag; it does not end the loop, since an eviction must
     * not be cut short.
     */
    void runWhile(BooleanSupplier condition, Runnable onInterrupt) {
        boolean interrupted = false;
        while (condition.getAsBoolean()) {
            if (busy.get() > 1) {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                    interrupted = false;
                }
                steps.remove().run();
                busy.decrementAndGet();
            } else if (Thread.interrupted()) {
                interrupted = true;
                onInterrupt.run();
            } else if (limited == null || limited.isDone()) {
                LockSupport.park(this);
            } else if (limit - System.nanoTime() > 0) {
                LockSupport.parkNanos(this, limit - System.nanoTime());
            } else {
                limited.complete(false);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Lets the calling thread go. The remaining steps run on the pool.
     *
     * @param inContext wraps a task in the calling thread's context
     * @param onNoContext is told if that fails. The steps run all the same, so that they release what the call holds.
     */
    void moveTo(Executor pool, UnaryOperator<Runnable> inContext, Consumer<Throwable> onNoContext) {
        Runnable runNext = this::runNextOnPool;
        try {
            runNext = inContext.apply(runNext);
        } catch (RuntimeException | Error e) {
            onNoContext.accept(e);
        }
        Runnable wrapped = runNext;
        startOnPool = () -> pool.execute(() -> drain(wrapped, onNoContext));
        callingThread = null;
        if (limited != null) {
            limitWait(limited, limit);
        }
        if (busy.decrementAndGet() > 0) {
            startOnPool.run();
        }
    }

    /** The count falls outside the wrapper, which need not be safe for two threads at once. */
    private void drain(Runnable runNext, Consumer<Throwable> onNoContext) {
        do {
            nextOnPool = steps.remove();
            try {
                runNext.run();
            } catch (RuntimeException | Error e) {
                onNoContext.accept(e);
                runNextOnPool();
            }
        } while (busy.decrementAndGet() > 0);
    }

    private void runNextOnPool() {
        Runnable step = nextOnPool;
        nextOnPool = null;
        if (step != null) {
            step.run();
        }
    }
}
