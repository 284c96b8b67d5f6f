package io.tagcache.internal.redis.batching;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PassengersTest {

    private final ScheduledExecutorService loop = Executors.newSingleThreadScheduledExecutor();
    private final CountDownLatch written = new CountDownLatch(1);
    private final Passengers passengers = new Passengers(loop, written::countDown);

    @AfterEach
    void stop() {
        loop.shutdownNow();
    }

    @Test
    void taskThatComesJustAfterTheLastWriteGetsOneOfItsOwn() throws InterruptedException {
        loop.execute(() -> {
            passengers.add(() -> {});
            passengers.board().clear();
            passengers.add(() -> {});
        });

        assertThat(written.await(10, SECONDS)).isTrue();
    }
}
