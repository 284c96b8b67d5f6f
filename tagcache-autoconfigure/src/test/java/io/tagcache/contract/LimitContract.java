package io.tagcache.contract;

import static io.tagcache.EntryOptions.tags;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tagcache.testing.Background;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Large input under the default limits works, and input over them is refused. */
interface LimitContract extends Subject {

    int MEGABYTE = 1024 * 1024;

    private static List<String> numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "tag:" + i).toList();
    }

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return bytes;
    }

    @Test
    default void holdsAValueOfSixteenMegabytes() {
        byte[] value = noise(16 * MEGABYTE);

        cache().put("key", value, tags("large"));
        assertThat(Arrays.equals(cache().get("key", byte[].class), value)).isTrue();

        manager().evictTags("large");
        assertThat(cache().get("key")).isNull();
    }

    @Test
    default void holdsAnEntryWithTwentyThousandTags() {
        cache().put("key", "value", tags(numbered(20_000)));
        assertThat(cached("key")).isEqualTo("value");

        manager().evictTags("tag:19999");
        assertThat(cached("key")).isNull();
    }

    @Test
    default void evictsTenThousandTagsAtOnce() {
        List<Integer> keys = List.of(0, 5_000, 9_999, 10_000);
        keys.forEach(key -> cache().put(key, "value", tags("tag:" + key)));

        manager().evictTags(numbered(10_000));

        assertThat(keys.stream().map(this::cached)).containsExactly(null, null, null, "value");
    }

    @Test
    default void longTagsAndKeysThatDifferOnlyAtTheEndStayApart() {
        String stem = "{é:}".repeat(256);
        cache().put(stem.repeat(50) + 1, "first", tags(stem + 1));
        cache().put(stem.repeat(50) + 2, "second", tags(stem + 2));

        manager().evictTags(stem + 1);

        assertThat(cached(stem.repeat(50) + 1)).isNull();
        assertThat(cached(stem.repeat(50) + 2)).isEqualTo("second");
    }

    @Test
    default void valueOverTheLimitIsRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cache().put("key", noise(33 * MEGABYTE)))
                .withMessageContaining("tagcache.limits.value-size");
        assertThat(cache().get("key")).isNull();
    }

    @Test
    default void tooManyTagsAreRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cache().put("key", "value", tags(numbered(50_001))))
                .withMessageContaining("tagcache.limits.tags");
        assertThat(cache().get("key")).isNull();
    }

    @Test
    default void tagOverTheLimitIsRefusedByName() {
        cache().put("longest", "value", tags("x".repeat(4096)));
        assertThat(cached("longest")).isEqualTo("value");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> cache().put("key", "value", tags("x".repeat(4097))))
                .withMessageContaining("tagcache.limits.tag-length");
    }

    @Test
    default void refusedOverwriteDoesNotLeaveTheOldValue() {
        cache().put("key", "old");

        assertThatIllegalArgumentException().isThrownBy(() -> cache().put("key", Thread.currentThread()));

        assertThat(cached("key")).isNull();
    }

    @Test
    default void loadedValueThatCannotBeStoredIsRefusedAndLeavesTheKeyFree() {
        assertThatIllegalArgumentException().isThrownBy(() -> cache().get("key", tags(), Thread::currentThread));

        assertThat(Background.call(() -> cache().get("key", () -> "value")).join())
                .isEqualTo("value");
    }
}
