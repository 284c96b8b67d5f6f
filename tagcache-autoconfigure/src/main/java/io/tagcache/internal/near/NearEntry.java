package io.tagcache.internal.near;

import io.tagcache.internal.codec.Entities;
import io.tagcache.internal.codec.value.Prototype;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.near.log.Cell;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Header;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A decoded entry in this JVM. It is alive while every cell that it points to is. */
public final class NearEntry {

    private static final int FIRST_PAUSE = (int) TimeUnit.MILLISECONDS.toNanos(1);
    private static final int LONGEST_PAUSE = (int) TimeUnit.SECONDS.toNanos(1);

    // What Caffeine, this object, the header and the cells take, measured with compressed references.
    private static final long ENTRY_BYTES = 200;
    private static final long TAG_BYTES = 72;

    final EntryKey key;
    final Prototype prototype;
    final Cell[] cells;
    volatile int weight;
    private final Header header;

    // Copied from the header and the prototype, so that a hit follows no pointer to them.
    private final long expiresAt;
    private final @Nullable Object shared;

    /** The encoded entry, which is kept only if no other store has it. */
    final @Nullable Entry original;

    /** The log's count of changes when the cells were last seen alive. A lost update only repeats the check. */
    private volatile long checkedAt = -1;

    // Callers race to write these, which at worst counts a use twice.
    private long nextUse;
    private int pause = FIRST_PAUSE;

    private @Nullable Entities entities;

    /** The one copy that is given to all callers who ask for none of their own. */
    volatile @Nullable Object uncopied;

    NearEntry(EntryKey key, Header header, Prototype prototype, Cell[] cells, @Nullable Entry original, int weight) {
        this.weight = weight;
        this.key = key;
        this.header = header;
        this.prototype = prototype;
        this.cells = cells;
        this.expiresAt = header.storedAt() + header.ttl();
        this.shared = prototype.isShared() ? prototype.get() : null;
        this.uncopied = shared;
        this.nextUse = header.storedAt();
        this.original = original;
    }

    public String keyId() {
        return key.id();
    }

    public Header header() {
        return header;
    }

    /** Returns whether the entry is within its time to live, and younger than the given age. */
    public boolean isYoungerThan(long age, long now) {
        return now - expiresAt < 0 && (age == Long.MAX_VALUE || now - header.storedAt() < age);
    }

    /** Returns the value: shared if it is deeply immutable, otherwise a copy for the caller. */
    public @Nullable Object value() {
        return shared != null ? shared : prototype.get();
    }

    /** Returns what the value holds of entities. It takes a copy that {@link #value} gave, and looks only the first time. */
    public Entities entitiesIn(@Nullable Object copy) {
        Entities known = entities;
        if (known == null) {
            known = Entities.in(copy);
            entities = known;
        }
        return known;
    }

    /** Whether to tell Caffeine of this hit. That is slow, so it is told less often as an entry stays in use. */
    boolean shouldRecordUse(long now) {
        if (now - nextUse < 0) {
            return false;
        }
        nextUse = now + pause;
        pause = Math.min(2 * pause, LONGEST_PAUSE);
        return true;
    }

    /** Returns an id whose eviction has ended the entry, if one has. */
    Optional<String> evictedBy() {
        return Arrays.stream(cells).filter(Cell::isDead).map(Cell::tag).findFirst();
    }

    boolean isAlive(long changes) {
        if (checkedAt == changes) {
            return true;
        }
        for (Cell cell : cells) {
            if (cell.isDead()) {
                return false;
            }
        }
        checkedAt = changes;
        return true;
    }

    /** Estimates all the heap that an entry keeps, as if no other entry shared the cells of its own tags. */
    static long weight(EntryKey key, Header header, Prototype value, @Nullable Entry original) {
        long weight = ENTRY_BYTES + key.weight() + value.weight() + (original == null ? 0 : 40 + header.size());
        for (String tag : header.tags()) {
            weight += TAG_BYTES + Values.weightOf(tag);
        }
        return weight;
    }
}
