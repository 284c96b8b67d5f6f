package io.tagcache.internal.redis.entries;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.tagcache.internal.codec.value.Values;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Damage that the checksum does not catch gives a miss or a value, and takes little memory. */
class DamagedBytesTest {

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final long MOST_BYTES = 32 << 20;

    private static boolean isValue(byte[] body) {
        // The first reading loads classes.
        DecoderFuzzer.fuzzerTestOneInput(body);
        long before = THREADS.getCurrentThreadAllocatedBytes();
        boolean value = DecoderFuzzer.readAsValue(body);
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(MOST_BYTES);
        return value;
    }

    @Test
    void changedBytesNeverFailInAnotherWay() {
        Random random = new Random(1);
        int misses = 0;
        for (byte[] seed : DecoderFuzzer.seeds()) {
            for (int i = 0; i < 10; i++) {
                byte[] damaged = seed.clone();
                damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
                misses += isValue(damaged) ? 0 : 1;
            }
        }
        assertThat(misses).isPositive();
    }

    /** Found by the fuzzer. */
    @Test
    void aNumberThatStandsForNoClassIsAMiss() {
        assertThat(isValue(HexFormat.of().parseHex("00001f00ff0402ff0404"))).isFalse();
    }

    @Test
    void nestedListsCannotEachClaimAllTheBytesThatFollow() {
        byte[] empty = new Values(null, getClass().getClassLoader(), List.of(), 100).encode(new ArrayList<>());
        // Between the header with the flag for cycles, and the count.
        byte[] list = Arrays.copyOfRange(empty, 6, empty.length - 1);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        body.write(0);
        for (int depth = 0; depth < 900; depth++) {
            body.writeBytes(list);
            // The count is 65,536.
            body.writeBytes(new byte[] {(byte) 0x80, (byte) 0x80, 4});
        }
        body.writeBytes(new byte[70_000]);

        assertThat(isValue(body.toByteArray())).isFalse();
    }
}
