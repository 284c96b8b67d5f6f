package io.tagcache.internal.near.log;

import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The log's latest records, with no gap among them, and the cells of near entries. One thread at a time evicts. */
final class RecentEvictions {

    private static final int MAX_TAGS = 65_536;

    private final long epoch;

    /** Every entry holds this cell, which dies when the log has a gap. */
    private final Cell everything = new Cell(TagIds.EVERYTHING);

    private final Map<String, Cell> cells = new ConcurrentHashMap<>();
    private final Map<String, Long> lastEvicted = new ConcurrentHashMap<>();
    private final Queue<Map.Entry<String, Long>> oldestFirst = new ArrayDeque<>();
    private final OlderEvictions older;

    /** The records up to this one are unknown, or among the older ones. */
    private volatile long floor;

    private volatile long newest;

    RecentEvictions(Stamp start) {
        this.epoch = start.epoch();
        this.floor = start.seq();
        this.older = new OlderEvictions(start.seq());
    }

    void evict(Long seq, Collection<String> tags) {
        newest = seq;
        // Forgetting comes first, so that one huge eviction does not push its own record under the floor.
        while (oldestFirst.size() > MAX_TAGS) {
            Map.Entry<String, Long> oldest = oldestFirst.remove();
            older.add(oldest.getKey(), oldest.getValue());
            floor = oldest.getValue();
            lastEvicted.remove(oldest.getKey(), oldest.getValue());
        }
        for (String tag : tags) {
            // Recorded before the cell dies: an install takes cells and then reads the record, so it sees one of them.
            lastEvicted.put(tag, seq);
            oldestFirst.add(Map.entry(tag, seq));
            Cell cell = cells.remove(tag);
            if (cell != null) {
                cell.dead = true;
            }
        }
    }

    void evictAll() {
        everything.dead = true;
    }

    Cell[] hold(String keyId, List<String> tags) {
        Cell[] found = new Cell[tags.size() + 2];
        found[0] = everything;
        found[1] = cells.compute(keyId, RecentEvictions::addHolder);
        for (int i = 0; i < tags.size(); i++) {
            found[i + 2] = cells.compute(tags.get(i), RecentEvictions::addHolder);
        }
        return found;
    }

    private static Cell addHolder(String tag, @Nullable Cell known) {
        Cell cell = known == null ? new Cell(tag) : known;
        cell.holders++;
        return cell;
    }

    /** Forgets each cell that no entry holds any longer. A dead cell has been forgotten already. */
    void release(Cell[] held) {
        for (Cell cell : held) {
            cells.computeIfPresent(cell.tag, (tag, known) -> known == cell && --known.holders == 0 ? null : known);
        }
    }

    /**
     * Returns whether it is certain that only exempt records have evicted the key or the tags after the stamp. The older
     * evictions are slow to search, so a question with no key, which comes from a read, is answered without them.
     */
    boolean notEvictedSince(@Nullable String keyId, List<String> tags, Stamp stamp, Set<Long> exempt) {
        if (!stamp.isKnown() || stamp.epoch() != epoch) {
            return false;
        }
        if (newest > stamp.seq()) {
            if (keyId != null && evictedAfter(keyId, stamp, exempt)) {
                return false;
            }
            for (String tag : tags) {
                if (evictedAfter(tag, stamp, exempt)) {
                    return false;
                }
            }
        }
        // Read last: the floor rises before a record is forgotten.
        return stamp.seq() >= floor
                || (keyId != null
                        && older.noneAfter(
                                stamp.seq(),
                                Stream.concat(Stream.of(keyId), tags.stream()).toList(),
                                exempt));
    }

    @Nullable
    String evictedSince(List<String> tags, Stamp stamp) {
        if (stamp.epoch() == epoch && newest > stamp.seq()) {
            for (String tag : tags) {
                if (evictedAfter(tag, stamp, Set.of())) {
                    return tag;
                }
            }
        }
        return null;
    }

    private boolean evictedAfter(String tag, Stamp stamp, Set<Long> exempt) {
        Long seq = lastEvicted.get(tag);
        return seq != null && seq > stamp.seq() && !exempt.contains(seq);
    }
}
