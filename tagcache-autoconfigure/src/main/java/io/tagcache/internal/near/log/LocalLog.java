package io.tagcache.internal.near.log;

import io.tagcache.internal.store.LogFollower;
import io.tagcache.internal.store.Stamp;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** This node's copy of the log: the recent evictions, how far it has got, and the lease during which it is current. */
public final class LocalLog implements LogFollower {

    private volatile RecentEvictions recent = new RecentEvictions(Stamp.NONE);
    private volatile Stamp position = Stamp.NONE;
    private volatile long leaseEnd = System.nanoTime();
    private volatile long changes;

    /** Counts records and restarts. It rises after cells are marked, so while it is unchanged no cell has died. */
    public long changes() {
        return changes;
    }

    /** Returns an entry's cells, to be {@linkplain #release released}, or null unless it is valid since the stamp. */
    public Cell @Nullable [] watch(String keyId, List<String> tags, Stamp asOf) {
        RecentEvictions current = recent;
        Cell[] cells = current.hold(keyId, tags);
        if (current.notEvictedSince(keyId, tags, asOf, Set.of())) {
            return cells;
        }
        current.release(cells);
        return null;
    }

    public void release(Cell[] cells) {
        recent.release(cells);
    }

    /** Returns whether this node is sure that only exempt records have evicted the key or tags after the stamp. */
    public boolean notEvictedSince(String keyId, List<String> tags, Stamp stamp, Set<Long> exempt) {
        return recent.notEvictedSince(keyId, tags, stamp, exempt);
    }

    @Override
    public boolean notEvictedSince(List<String> tags, Stamp stamp) {
        return recent.notEvictedSince(null, tags, stamp, Set.of());
    }

    @Override
    public @Nullable String evictedSince(List<String> tags, Stamp stamp) {
        return recent.evictedSince(tags, stamp);
    }

    @Override
    public Stamp advance(String keyId, List<String> tags, Stamp stamp, Set<Long> exempt) {
        // The position is read first, so that the check covers every record up to it.
        Stamp current = position;
        if (!notEvictedSince(keyId, tags, stamp, exempt)) {
            return Stamp.NONE;
        }
        return current.covers(stamp) ? current : stamp;
    }

    @Override
    public synchronized void restart(Stamp start) {
        RecentEvictions broken = recent;
        recent = new RecentEvictions(start);
        broken.evictAll();
        changes++;
        position = new Stamp(start.epoch(), 0);
    }

    @Override
    public synchronized void apply(long seq, Collection<String> tags) {
        recent.evict(seq, tags);
        changes++;
    }

    @Override
    public void settle(long seq) {
        Stamp current = position;
        if (seq > current.seq()) {
            position = new Stamp(current.epoch(), seq);
        }
    }

    @Override
    public Stamp position() {
        return position;
    }

    @Override
    public void leaseUntil(long time) {
        leaseEnd = time;
    }

    @Override
    public boolean isLeased(long now) {
        return now - leaseEnd < 0;
    }
}
