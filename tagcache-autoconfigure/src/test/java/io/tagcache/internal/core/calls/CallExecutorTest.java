package io.tagcache.internal.core.calls;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Waiting;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A limited wait ends, whichever thread has to keep its time. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CallExecutorTest {

    private static final long SOON = Duration.ofMillis(20).toNanos();

    private final CompletableFuture<Object> wait = new CompletableFuture<>();

    @Test
    void callingThreadEndsAWaitAtItsLimitAndNoSooner() {
        CallExecutor executor = new CallExecutor();
        long limit = System.nanoTime() + SOON;
        CompletableFuture<Thread> endedBy = wait.thenApply(ended -> Thread.currentThread());

        executor.limitWait(wait, limit);
        executor.runWhile(() -> !wait.isDone(), () -> {});

        assertThat(System.nanoTime() - limit).isNotNegative();
        assertThat(endedBy).isCompletedWithValue(Thread.currentThread());
    }

    @Test
    void waitStillEndsAfterTheCallingThreadHasGone() {
        CallExecutor executor = new CallExecutor();
        executor.limitWait(wait, System.nanoTime() + SOON);

        executor.moveTo(Runnable::run, UnaryOperator.identity(), wait::completeExceptionally);

        assertThat(wait).succeedsWithin(Waiting.PATIENCE);
    }

    @Test
    void secondWaitDoesNotTakeTheLimitOfTheFirstAway() {
        CallExecutor executor = new CallExecutor();
        CompletableFuture<Object> second = new CompletableFuture<>();

        executor.limitWait(wait, System.nanoTime() + SOON);
        executor.limitWait(second, System.nanoTime() + SOON);
        executor.runWhile(() -> !wait.isDone(), () -> {});

        assertThat(second).succeedsWithin(Waiting.PATIENCE);
    }
}
