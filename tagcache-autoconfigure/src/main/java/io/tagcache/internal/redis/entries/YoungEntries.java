package io.tagcache.internal.redis.entries;

import io.tagcache.internal.redis.entries.Attachments.Attachment;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The entries that this node has filled and not yet promoted, oldest first. A key's next fill takes the place of its last. */
public final class YoungEntries {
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

    /** Returns the oldest entries, as far as they are due and fit in this much heap, but then at least one. They stay until they are removed. */
    synchronized List<Young> batch(Predicate<Young> due, long mostBytes) {
        List<Young> batch = new ArrayList<>();
        long bytes = 0;
        for (Young entry : byKey.values()) {
            if (bytes >= mostBytes || !due.test(entry)) {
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

    /** Returns the key ids of the entries that have a tag and are not in its set yet, the newest first. Some may have been evicted. */
    public List<String> withTag(String tag) {
        List<Young> all;
        synchronized (this) {
            all = new ArrayList<>(byKey.values());
        }
        Collections.reverse(all);
        return all.stream()
                .filter(entry -> entry.isYetToJoin(tag))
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

        final long heapBytes;

        /** One for each tag, once its promotion has begun. */
        volatile List<Attachment> attachments = List.of();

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

        /** Returns what its promotion takes: one piece of work for the entry, and one for each tag. */
        int work() {
            return 1 + header.tags().size();
        }

        private boolean isYetToJoin(String tag) {
            int index = header.tags().indexOf(tag);
            List<Attachment> begun = attachments;
            return index >= 0 && (begun.isEmpty() || begun.get(index).version == Header.NO_TOKEN);
        }

        boolean wasFilledBy(long time) {
            return filledAt - time <= 0;
        }
    }
}
