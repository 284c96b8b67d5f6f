package io.tagcache.internal.near;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import io.tagcache.internal.codec.value.Prototype;
import io.tagcache.internal.near.log.Cell;
import io.tagcache.internal.near.log.LocalLog;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hot entries of all caches, bounded in bytes. A hit takes no lock and does no I/O.
 *
 * <p>Two rules keep it from serving what was evicted. It serves only under a lease, during which no eviction returns
 * anywhere before it has been applied here. And it installs a value only if none of its tags has been evicted since
 * the value was last known to be valid.
 */
public final class NearCache {

    private static final int PURGE_STEP = 1000;
    private static final int TURNS_PER_ROUND = 12;

    private final Cache<EntryKey, NearEntry> entries;
    private final Policy<EntryKey, NearEntry> policy;
    private final DirectIndex index;
    private final LocalLog log = new LocalLog();
    private final long maxBytes;
    private Iterator<NearEntry> purgeCursor = Collections.emptyIterator();
    private volatile Consumer<NearEntry> beforePurging = entry -> {};

    public NearCache(long maxBytes) {
        this.maxBytes = maxBytes;
        this.index = new DirectIndex(maxBytes);
        this.entries = Caffeine.newBuilder()
                .maximumWeight(maxBytes)
                .weigher((EntryKey key, NearEntry entry) -> entry.weight)
                .removalListener((key, entry, cause) -> forget(Objects.requireNonNull(entry)))
                .executor(Runnable::run)
                .build();
        this.policy = entries.policy();
    }

    private void forget(NearEntry entry) {
        index.remove(entry);
        log.release(entry.cells);
    }

    public LocalLog log() {
        return log;
    }

    public Stamp position() {
        return log.position();
    }

    /** Returns the entry unless it was evicted or the lease has run out. It may be past its time to live. */
    public @Nullable NearEntry get(EntryKey key, long now) {
        if (!log.isLeased(now)) {
            return null;
        }
        NearEntry entry = find(key);
        if (entry == null || !entry.isAlive(log.changes())) {
            return null;
        }
        if (entry.shouldRecordUse(now)) {
            // The read is made only for Caffeine's eviction policy to see.
            var unused = entries.getIfPresent(entry.key);
        }
        return entry;
    }

    /** Returns the same object each time. Callers who want a copy are never given it, so a change to it cannot reach them. */
    public @Nullable Object uncopiedValue(NearEntry entry) {
        Object value = entry.uncopied;
        if (value != null || entry.prototype.isShared() || entry.prototype.isOversized()) {
            return value != null ? value : entry.value();
        }
        value = entry.value();
        synchronized (entry) {
            if (entry.uncopied != null) {
                return entry.uncopied;
            }
            entry.uncopied = value;
            entry.weight = (int) Math.min((long) entry.weight + entry.prototype.weight(), Integer.MAX_VALUE);
        }
        // This has Caffeine weigh the entry again.
        entries.asMap().replace(entry.key, entry, entry);
        return value;
    }

    private @Nullable NearEntry find(EntryKey key) {
        NearEntry entry = index.find(key);
        return entry == null ? policy.getIfPresentQuietly(key) : entry;
    }

    /** Returns whether an evicted copy is still here, which suggests that the store has no entry either. */
    public boolean holdsEvicted(EntryKey key) {
        NearEntry entry = find(key);
        return entry != null && !entry.isAlive(log.changes());
    }

    /** Keeps a copy of an entry that was valid as of the stamp. Returns false if it has been evicted since or is too large. */
    public boolean install(EntryKey key, Header header, Prototype value, Stamp asOf) {
        return install(key, header, value, asOf, null);
    }

    boolean install(EntryKey key, Header header, Prototype value, Stamp asOf, @Nullable Entry original) {
        // The local store keeps even an oversized value, as bytes, because it has no other copy.
        long weight = NearEntry.weight(key, header, value, original);
        if (weight > maxBytes || (value.isOversized() && original == null)) {
            entries.invalidate(key);
            return false;
        }
        Cell[] cells = log.watch(key.id(), header.tags(), asOf);
        if (cells != null) {
            NearEntry entry =
                    new NearEntry(key, header, value, cells, original, (int) Math.min(weight, Integer.MAX_VALUE));
            // The index comes first, because Caffeine may remove the entry at once, and that must clear the index too.
            index.add(entry);
            entries.put(key, entry);
        }
        return cells != null;
    }

    /** Drops the copy of one write of an entry, if it is still here. */
    public void discard(EntryKey key, long token) {
        NearEntry entry = policy.getIfPresentQuietly(key);
        if (entry != null && entry.header().token() == token) {
            entries.asMap().remove(key, entry);
        }
    }

    /** Returns whether this node is sure that only exempt records have evicted the key or tags after the stamp. */
    public boolean notEvictedSince(String keyId, List<String> tags, Stamp stamp, Set<Long> exempt) {
        return log.notEvictedSince(keyId, tags, stamp, exempt);
    }

    /**
     * Gives back the memory of evicted and expired entries. It goes on from where it last stopped, through a twelfth of the
     * entries, and further for as long as it finds enough to remove. So its time is in proportion to the garbage.
     */
    public synchronized void purge() {
        long size = entries.estimatedSize();
        boolean worthwhile = true;
        for (long seen = 0; seen < size && (worthwhile || seen < size / TURNS_PER_ROUND); seen += PURGE_STEP) {
            worthwhile = purge((int) Math.min(PURGE_STEP, size)) >= PURGE_STEP / TURNS_PER_ROUND;
        }
    }

    /** Purges every entry that is evicted or expired. */
    synchronized void purgeAll() {
        purgeCursor = Collections.emptyIterator();
        purge((int) entries.estimatedSize());
    }

    /** Looks at this many entries, and returns how many it has removed. */
    private int purge(int count) {
        long now = System.nanoTime();
        int removed = 0;
        for (int i = 0; i < count; i++) {
            if (!purgeCursor.hasNext()) {
                purgeCursor = entries.asMap().values().iterator();
            }
            NearEntry entry = purgeCursor.hasNext() ? purgeCursor.next() : null;
            if (entry != null && !isKept(entry, now)) {
                beforePurging.accept(entry);
                entries.asMap().remove(entry.key, entry);
                removed++;
            }
        }
        return removed;
    }

    /** Has {@link #purge} show each entry to the action before it removes it. */
    void beforePurging(Consumer<NearEntry> action) {
        beforePurging = action;
    }

    /** Returns the estimated heap that the entries take, in bytes. */
    public long size() {
        return policy.eviction().orElseThrow().weightedSize().orElseThrow();
    }

    /** Returns the headers of the entries that are neither evicted nor expired. */
    public Stream<Header> headers() {
        return kept().map(entry -> entry.getValue().header());
    }

    Stream<Map.Entry<EntryKey, NearEntry>> kept() {
        long now = System.nanoTime();
        return entries.asMap().entrySet().stream().filter(entry -> isKept(entry.getValue(), now));
    }

    private boolean isKept(NearEntry entry, long now) {
        return entry.header().isKept(now) && entry.isAlive(log.changes());
    }
}
