package io.tagcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import io.tagcache.testing.Heap;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import org.junit.jupiter.api.Test;

class SmallHeapTest {

    /** Caches 100 MB, and answers with the megabytes of heap that this has taken. */
    record Filler(TagCacheManager caches) implements NodeProcess.Commands {

        @Override
        public String run(String command) {
            TagCache cache = caches.getCache("pages");
            cache.put("first", "page");
            long before = Heap.liveBytes();
            for (int i = 0; i < 2000; i++) {
                cache.put(i, "x".repeat(50_000));
            }
            return String.valueOf((Heap.liveBytes() - before) >> 20);
        }
    }

    /** 128 MB is the default heap of a container with 512 MB. */
    @Test
    void byDefaultAFullNearCacheLeavesMostOfASmallHeapToTheApplication() {
        try (NodeProcess node = Node.local().beans(Filler.class).fork("-Xmx128m")) {
            assertThat(Integer.parseInt(node.call("fill"))).isBetween(4, 24);
        }
    }
}
