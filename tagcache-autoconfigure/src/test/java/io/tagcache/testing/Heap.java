package io.tagcache.testing;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;

/** Measures this JVM's heap. */
public final class Heap {

    private Heap() {}

    /**
     * Returns the bytes that a full collection leaves. The heap's current use would also count what other threads have
     * allocated since, which is megabytes on a loaded machine.
     */
    public static long liveBytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }
}
