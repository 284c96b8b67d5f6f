package io.tagcache.internal.redis.garbage;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SampleScheduleTest {

    private static final int HOUR = 3600;

    private final SampleSchedule schedule = new SampleSchedule();
    private long now;

    @BeforeEach
    void addSet() {
        schedule.add("news", now);
    }

    /** Lets time pass, and returns how many samples were due. All of them find the set in order. */
    private int samplesIn(int seconds) {
        int samples = 0;
        for (int second = 0; second < seconds; second++) {
            now += SECONDS.toNanos(1);
            for (String tag : schedule.due(now, 10)) {
                schedule.sampled(tag, false, now);
                samples++;
            }
        }
        return samples;
    }

    @Test
    void aSetThatNobodyAddsToIsSampledEveryFiveMinutes() {
        samplesIn(HOUR);

        assertThat(samplesIn(HOUR)).isEqualTo(12);
    }

    @Test
    void aSetThatGrowsAfterALongRestIsSampledOnceWithinEightSeconds() {
        samplesIn(HOUR);

        assertThat(schedule.grew("news", now)).isTrue();

        assertThat(samplesIn(8)).isOne();
        assertThat(samplesIn(60)).isZero();
    }

    @Test
    void steadyGrowthDoesNotPutASampleOff() {
        samplesIn(HOUR);
        int samples = 0;

        for (int second = 0; second < 80; second++) {
            schedule.grew("news", now);
            samples += samplesIn(1);
        }

        assertThat(samples).isEqualTo(10);
    }

    @Test
    void aSetThatNeededASweepIsSampledAgainSoon() {
        samplesIn(HOUR);

        schedule.sampled("news", true, now);

        assertThat(samplesIn(2)).isOne();
    }
}
