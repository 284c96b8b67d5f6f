package io.tagcache.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One round of faults by default; {@code scripts/fault-test} asks for more. The seed fixes all but the timing. */
@Tag("slow")
class FaultTest {

    private static final long SEED = Long.getLong("tagcache.fault.seed", 1);
    private static final int FAULTS = Integer.getInteger("tagcache.fault.faults", Faults.Kind.values().length);
    private static final long OPERATIONS = Long.getLong("tagcache.fault.operations", 0);
    private static final long EVICTIONS = Long.getLong("tagcache.fault.evictions", 0);
    private static final String TOPOLOGY = System.getProperty("tagcache.fault.topology", "sentinel");
    private static final int WRITE_PAUSE_MILLIS = EVICTIONS > 0 ? 1 : 50;
    private static final Duration LONGEST = Duration.ofMinutes(Long.getLong("tagcache.fault.minutes", 20));
    private static final long MEGABYTE = 1 << 20;

    private final List<Long> heap = new ArrayList<>();
    private final List<Long> redisMemory = new ArrayList<>();

    /** tagcache-jdbc runs this test on an application that names no tags. */
    Class<? extends Rows> application() {
        return Rows.class;
    }

    Storage storage(Path histories) {
        return new Storage.OnH2();
    }

    @Test
    void nothingEvictedIsServedAndNoCallFailsWhileEverythingBreaks(@TempDir Path histories, @TempDir Path settings)
            throws IOException {
        long began = System.nanoTime();
        Faults faults;
        Storage storage = storage(histories);
        try (storage;
                Deployment redis = Deployment.start(
                        TOPOLOGY, "--aclfile", Fleet.writeAclFile(settings).toString());
                Fleet fleet = new Fleet(redis.redis(), storage, histories, SEED, WRITE_PAUSE_MILLIS, application())) {
            fleet.awaitWarm();
            faults = new Faults(redis, fleet, SEED);
            while ((faults.count() < FAULTS
                            || fleet.total("operations") < OPERATIONS
                            || fleet.total("evictions") < EVICTIONS)
                    && System.nanoTime() - began < LONGEST.toNanos()) {
                faults.next();
                if (faults.count() % 20 == 0) {
                    System.out.printf(
                            "%d faults, %,d operations, %,d evictions%n",
                            faults.count(), fleet.total("operations"), fleet.total("evictions"));
                }
                if (faults.count() % 3 == 1) {
                    heap.add(Long.valueOf(fleet.node(0).call("heap")));
                }
                redisMemory.add(redis.primaries().stream()
                        .mapToLong(primary -> Long.parseLong(primary.info("used_memory")))
                        .max()
                        .orElseThrow());
            }
            fleet.stop();
        }
        Duration took = Duration.ofNanos(System.nanoTime() - began);

        Verdict verdict = new Verdict(histories, faults.failovers, faults.cutOffs, storage.hasJournal());

        print(took, faults, verdict);
        assertThat(verdict.examples.stream()
                        .map(stale -> stale + " " + faults.before(stale.read().time())))
                .as("stale reads, with seed %d", SEED)
                .isEmpty();
        assertThat(verdict.exceptions).as("calls that threw").isZero();
        assertThat(faults.count()).isGreaterThanOrEqualTo(FAULTS);
        assertThat(verdict.operations).isGreaterThanOrEqualTo(OPERATIONS);
        assertThat(verdict.evictions).isGreaterThanOrEqualTo(EVICTIONS);
        assertThat(verdict.orphanedWrites).isPositive();
        assertThat(verdict.outsideWrites > 0).isEqualTo(storage.hasJournal());
        assertThat(verdict.strictReads).isGreaterThan(verdict.excusableReads);
        assertThat(verdict.evictions).isGreaterThan(verdict.keptEvictions);
        assertThat(late(heap)).as("heap").isLessThan(early(heap) + 4 * MEGABYTE);
        assertThat(late(redisMemory)).as("Redis memory").isLessThan(early(redisMemory) + 2 * MEGABYTE);
    }

    private void print(Duration took, Faults faults, Verdict verdict) {
        System.out.printf(
                """
                Fault test on %s with seed %d: %d s
                  operations          %,d
                  faults              %d %s
                  evictions           %,d, of which %,d were kept for replay
                  reads, strict       %,d
                  reads, in a limit   %,d
                  stale, by cause     %,d for a node cut off, %,d for a failover
                  killed writes       %,d, all seen within %,d ms
                  outside writes      %,d
                  violations          %,d
                  exceptions          %,d
                  heap, MB            %.1f early, %.1f late
                  Redis memory, MB    %.1f early, %.1f late
                """,
                TOPOLOGY,
                SEED,
                took.toSeconds(),
                verdict.operations,
                faults.count(),
                faults.counts,
                verdict.evictions,
                verdict.keptEvictions,
                verdict.strictReads,
                verdict.excusableReads,
                verdict.staleByCutOff,
                verdict.staleByFailover,
                verdict.orphanedWrites,
                verdict.longestRecovery / 1_000_000,
                verdict.outsideWrites,
                verdict.violations,
                verdict.exceptions,
                (double) early(heap) / MEGABYTE,
                (double) late(heap) / MEGABYTE,
                (double) early(redisMemory) / MEGABYTE,
                (double) late(redisMemory) / MEGABYTE);
    }

    /** Returns the peak of the first third. */
    private static long early(List<Long> samples) {
        return Collections.max(samples.subList(0, (samples.size() + 2) / 3));
    }

    /** Returns the peak of the last third. */
    private static long late(List<Long> samples) {
        return Collections.max(samples.subList(2 * samples.size() / 3, samples.size()));
    }
}
