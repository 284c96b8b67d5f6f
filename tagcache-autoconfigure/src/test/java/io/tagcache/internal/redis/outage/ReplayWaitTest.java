package io.tagcache.internal.redis.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ReplayWaitTest {

    @Test
    void aFailedAttemptWithinTheFirstLeaseEndsNoWait() {
        ReplayWait wait = new ReplayWait(Duration.ofHours(1), Duration.ofHours(1));

        wait.linkLost();
        wait.unreachable();

        assertThat(wait.isOver()).isFalse();
    }

    @Test
    void evictionsWaitAgainOnceAttemptsHaveStoppedFailing() {
        ReplayWait wait = new ReplayWait(Duration.ofMillis(10), Duration.ofMillis(100));
        wait.linkLost();

        await().until(() -> {
            wait.unreachable();
            return wait.isOver();
        });

        await().until(() -> !wait.isOver());
    }
}
