package io.tagcache.internal.core.calls;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads that take over a call whose own thread cannot stay with it, and those that reload in the background. */
public final class WorkerThreads implements AutoCloseable {

    private static final int USUAL_THREADS =
            Math.max(64, 10 * Runtime.getRuntime().availableProcessors());
    private static final int MOST_THREADS = 4 * USUAL_THREADS;
    private static final int ADDED_PER_STALL = 4;
    private static final int RELOAD_THREADS = 8;
    private static final int MOST_QUEUED_RELOADS = 1000;
    private static final long IDLE_MILLIS = 60_000;

    private final LinkedBlockingDeque<Runnable> queued = new LinkedBlockingDeque<>();

    /** Runs the steps of calls. A step that comes after closing still runs, or its caller would wait for good. */
    private final ThreadPoolExecutor steps = pool(
            "async",
            USUAL_THREADS,
            queued,
            (step, closed) -> ForkJoinPool.commonPool().execute(step));

    /** Runs background reloads. One that finds no room is dropped, and a later hit asks for it again. */
    final ThreadPoolExecutor reloads = pool(
            "reload",
            RELOAD_THREADS,
            new LinkedBlockingQueue<>(MOST_QUEUED_RELOADS),
            new ThreadPoolExecutor.DiscardPolicy());

    private long stepsCompleted;

    private static ThreadPoolExecutor pool(
            String name, int threads, BlockingQueue<Runnable> queue, RejectedExecutionHandler ifRejected) {
        ClassLoader application = Thread.currentThread().getContextClassLoader();
        AtomicInteger made = new AtomicInteger();
        ThreadFactory factory = task -> {
            Thread thread = new Worker(task, "tagcache-" + name + "-" + made.incrementAndGet());
            thread.setDaemon(true);
            thread.setContextClassLoader(application);
            return thread;
        };
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, IDLE_MILLIS, TimeUnit.MILLISECONDS, queue, factory, ifRejected);
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Returns the executor for the steps of a call that was made on this thread. */
    Executor forCallsOfThisThread() {
        return Thread.currentThread() instanceof Worker ? step -> steps.execute(new NestedStep(step)) : steps;
    }

    /**
     * Adds a few threads if no step has finished since the last time, though some are queued. Users' code runs in steps, and
     * may be blocking every thread on cached calls whose own steps are in that queue, so those steps go first.
     */
    public void growIfStalled() {
        long completed = steps.getCompletedTaskCount();
        int threads = steps.getCorePoolSize();
        int active = steps.getActiveCount();
        if (completed == stepsCompleted && active >= threads && !queued.isEmpty()) {
            queued.stream().filter(NestedStep.class::isInstance).toList().stream()
                    .filter(queued::removeLastOccurrence)
                    .forEach(queued::addFirst);
            steps.setMaximumPoolSize(Math.min(threads + ADDED_PER_STALL, MOST_THREADS));
            steps.setCorePoolSize(steps.getMaximumPoolSize());
        } else if (threads > USUAL_THREADS && active < USUAL_THREADS) {
            steps.setCorePoolSize(USUAL_THREADS);
            steps.setMaximumPoolSize(USUAL_THREADS);
        }
        stepsCompleted = completed;
    }

    /** Says whether idle threads are kept for a while. If not they end now, and a later step still gets one. */
    public void keepIdle(boolean keep) {
        steps.setKeepAliveTime(keep ? IDLE_MILLIS : 1, TimeUnit.MILLISECONDS);
        reloads.setKeepAliveTime(keep ? IDLE_MILLIS : 1, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        reloads.shutdownNow();
        steps.shutdown();
    }

    /** A step of a call that a worker made, and may be waiting for. */
    private record NestedStep(Runnable step) implements Runnable {
        @Override
        public void run() {
            step.run();
        }
    }

    private static final class Worker extends Thread {

        /** It inherits no thread-local values: they would be those of whichever caller caused it to be made. */
        Worker(Runnable task, String name) {
            super(null, task, name, 0, false);
        }
    }
}
