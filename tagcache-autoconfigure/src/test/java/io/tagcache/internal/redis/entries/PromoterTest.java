package io.tagcache.internal.redis.entries;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.internal.near.log.LocalLog;
import io.tagcache.internal.redis.connection.RedisSettings;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Nothing is promoted here, as when fills far outrun a distant Redis. */
@Timeout(60)
class PromoterTest {

    private static final int MB = 1 << 20;
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** It counts as a megabyte of heap, and takes next to none. */
    private static final Header LARGE = new Header(1, Collections.nCopies(1024, "t".repeat(976)), 0, 0, 0, 0, 0);

    private final Promoter promoter = new Promoter(
            new LocalNode(new RedisSettings("app", true, SECOND, SECOND, SECOND, SECOND, 1, SECOND), new LocalLog()),
            null,
            null);

    private int keys;

    @Test
    void aFillWaitsForPromotionOnlyWhenMuchIsWaitingAndNotForEver() {
        assertThat(fill(1)).isCompletedWithValue(true);

        assertThat(fill(64).join()).as("released by promotion").isFalse();
        assertThat(promoter.waiting().size()).isEqualTo(65);
    }

    @Test
    void fillsThatGoOnRegardlessCannotFillTheHeap() {
        long heap = Runtime.getRuntime().maxMemory();

        fill(heap / MB / 4);

        assertThat(promoter.waiting().heapBytes()).isBetween(heap / 8, heap / 8 + 2 * MB);
    }

    /** Returns the future of the last fill. */
    private CompletableFuture<Boolean> fill(long megabytes) {
        CompletableFuture<Boolean> last = null;
        for (long i = 0; i < megabytes; i++) {
            last = promoter.add("key" + keys++, LARGE, Stamp.NONE);
        }
        return last;
    }
}
