package io.tagcache.internal.redis.entries;

import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The entries that this node has filled and not yet promoted, oldest first. A key's next fill takes the place of its last. */
public final class YoungEntries {
    /** A batch of entries with more tags than fit this has fewer entries. */
    private static final int HEAP_BYTES_PER_ENTRY = 1024;

    private final Map<String, Young> byKey = new LinkedHashMap<>();
    private volatile long heapBytes;

    /** Returns roughly how much heap the entries' headers take. */
    long heapBytes() {
        return heapBytes;
    }

    public synchronized void add(Young entry) {
        Young earlier = byKey.remove(entry.id);
        byKey.put(entry.id, entry);
        heapBytes += entry.heapBytes - (earlier == null ? 0 : earlier.heapBytes);
    }

    public synchronized void remove(List<Young> entries) {
        for (Young entry : entries) {
            if (byKey.remove(entry.id, entry)) {
                heapBytes -= entry.heapBytes;
            }
        }
    }

    synchronized @Nullable Young oldest() {
        return byKey.isEmpty() ? null : byKey.values().iterator().next();
    }

    /** Returns the oldest of the entries that were filled by this time. They stay until they are removed. */
    synchronized List<Young> batch(long filledBy, int most) {
        List<Young> batch = new ArrayList<>();
        long bytes = 0;
        for (Young entry : byKey.values()) {
            if (entry.filledAt - filledBy > 0 || batch.size() == most || bytes > (long) most * HEAP_BYTES_PER_ENTRY) {
                break;
            }
            batch.add(entry);
            bytes += entry.heapBytes;
        }
        return batch;
    }

    public synchronized int size() {
        return byKey.size();
    }

    /** Returns the key ids of the entries with a tag, the newest first. Some may have been evicted. */
    public List<String> withTag(String tag) {
        List<Young> all;
        synchronized (this) {
            all = new ArrayList<>(byKey.values());
        }
        Collections.reverse(all);
        return all.stream()
                .filter(entry -> entry.header.tags().contains(tag))
                .map(entry -> entry.id)
                .toList();
    }

    /** One write of an entry. */
    static final class Young {
        final String id;
        final Header header;
        final Stamp stamp;
        final long filledAt = System.nanoTime();

        /** The node's {@link LogCursor#tagsApplied} at the fill. */
        final long tagsApplied;

        private final long heapBytes;

        Young(String id, Header header, Stamp stamp, long tagsApplied) {
            this.id = id;
            this.header = header;
            this.stamp = stamp;
            this.tagsApplied = tagsApplied;
            long bytes = 240L + id.length();
            for (String tag : header.tags()) {
                bytes += 48 + tag.length();
            }
            this.heapBytes = bytes;
        }
    }
}
