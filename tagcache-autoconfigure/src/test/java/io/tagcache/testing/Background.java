package io.tagcache.testing;

import static io.tagcache.testing.Waiting.await;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A call on a thread of its own. */
public final class Background<T> {

    private final FutureTask<T> task;
    private final Thread thread;

    private Background(Callable<T> call) {
        task = new FutureTask<>(call);
        thread = daemon(task);
    }

    public static <T> Background<T> call(Callable<T> call) {
        return new Background<>(call);
    }

    public static Background<Object> run(Runnable action) {
        return new Background<>(Executors.callable(action));
    }

    /** Releases that many threads at once, gives each its number, and returns their results. */
    public static <T> List<T> together(int threads, IntFunction<T> call) {
        CyclicBarrier start = new CyclicBarrier(threads);
        List<Background<T>> calls = IntStream.range(0, threads)
                .mapToObj(number -> call(() -> {
                    start.await();
                    return call.apply(number);
                }))
                .toList();
        return calls.stream().map(Background::join).toList();
    }

    static Thread daemon(Runnable action) {
        Thread thread = new Thread(action);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Waits for the result, and throws what the call threw. */
    public T join() {
        try {
            return task.get(Waiting.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException thrown) {
                throw thrown;
            }
            throw new AssertionError(e.getCause());
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError("The call did not end", e);
        }
    }

    public boolean isDone() {
        return task.isDone();
    }

    /** Waits until the call has ended, or has been seen waiting for a while. */
    public Background<T> awaitBlocked() {
        await().during(100, TimeUnit.MILLISECONDS).until(() -> thread.getState() != Thread.State.RUNNABLE);
        return this;
    }

    public void interrupt() {
        thread.interrupt();
    }
}
