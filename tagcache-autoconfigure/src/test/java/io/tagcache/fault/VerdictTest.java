package io.tagcache.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.fault.History.Kind;
import io.tagcache.fault.Verdict.CutOff;
import io.tagcache.fault.Verdict.Failover;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The excuses of the fault test reach no further than the documented limits. */
class VerdictTest {

    @ParameterizedTest
    @CsvSource(textBlock = """
            # eviction, returns at, reading node, reads at, violations
            EVICTED, 100,  1, 99,   0
            EVICTED, 100,  1, 101,  1
            KEPT,    100,  0, 101,  1
            KEPT,    100,  1, 1199, 0
            KEPT,    100,  1, 1201, 1
            KEPT,    300,  1, 9000, 0
            KEPT,    500,  1, 501,  1
            ORPHANED, 100, 1, 3000000099, 0
            ORPHANED, 100, 1, 3000000101, 1
            EVICTED, 5100, 0, 5101, 1
            EVICTED, 5100, 1, 5999, 0
            EVICTED, 5100, 1, 6001, 1
            EVICTED, 4900, 1, 5500, 1
            """)
    void aReadOfTheOldVersionIsJudged(
            Kind eviction, long returnsAt, int reader, long readsAt, long violations, @TempDir Path histories) {
        History writer = new History(histories, 0);
        writer.add(eviction, returnsAt, 7, 2);
        writer.add(Kind.REPLAYED, 200, 0, 1);
        new History(histories, reader).add(Kind.READ, readsAt, 7, 1);

        Verdict verdict = new Verdict(
                histories,
                List.of(new Failover(5000, 6000)),
                List.of(new CutOff(0, 50, 400), new CutOff(1, 450, 550)),
                false);

        assertThat(verdict.violations).isEqualTo(violations);
    }

    @ParameterizedTest
    @CsvSource({"OUTSIDE, 1000000099, 0", "OUTSIDE, 1000000101, 1", "KEPT, 1000000101, 1", "ORPHANED, 1000000101, 1"})
    void withAJournalNothingExcusesAReadAfterASecond(
            Kind write, long readsAt, long violations, @TempDir Path histories) {
        new History(histories, 0).add(write, 100, 7, 2);
        new History(histories, 1).add(Kind.READ, readsAt, 7, 1);

        Verdict verdict = new Verdict(histories, List.of(), List.of(new CutOff(0, 50, Long.MAX_VALUE)), true);

        assertThat(verdict.violations).isEqualTo(violations);
    }
}
