package io.tagcache.internal.core.entries;

import io.tagcache.internal.codec.value.UndecodableValueException;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.near.NearEntry;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import io.tagcache.internal.transaction.StagedEntry;
import io.tagcache.internal.transaction.Transaction;
import java.time.Duration;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Turns an entry of one cache, wherever it was found, into a caller's hit, or says why it is none. */
public final class HitReader {

    private static final Log logger = LogFactory.getLog(HitReader.class);
    private static final long WARNING_PAUSE = Duration.ofMinutes(1).toNanos();

    /** A miss that was not expected costs a round trip, about twice the cost of a lock that is taken for a hit. */
    private static final int HITS_PER_MISS = 2;

    private static final int MOST_MISS_SCORE = 16;

    private final String cache;
    private final NearCache near;
    private final Values values;
    private final CacheCounters counters;
    private final Veto veto;
    private final boolean remote;
    private final boolean copies;
    private final boolean usesNear;

    /** Whether near entries are copies of remote ones, rather than the entries themselves. */
    private final boolean copiesNear;

    /** Above zero while more than a third of the reads miss. A lost update costs a round trip at most. */
    private int missScore;

    private volatile long nextWarning = System.nanoTime();

    public HitReader(
            String cache,
            CacheSettings settings,
            boolean remote,
            NearCache near,
            Values values,
            CacheCounters counters,
            Veto veto) {
        this.veto = veto;
        this.remote = remote;
        this.cache = cache;
        this.near = near;
        this.values = values;
        this.counters = counters;
        this.copiesNear = settings.near() && remote;
        this.copies = settings.copy();
        this.usesNear = copiesNear || !remote;
    }

    /** Returns a fresh near entry that is younger than the age, and that the transaction has not touched, or null. */
    @Nullable
    NearEntry nearEntry(EntryKey key, long age, @Nullable Transaction transaction) {
        if (!usesNear) {
            return null;
        }
        long now = System.nanoTime();
        NearEntry entry = near.get(key, now);
        if (entry == null || !entry.isYoungerThan(age, now) || veto.hides(entry.header(), now)) {
            return null;
        }
        return transaction != null && transaction.hides(key, entry.header()) ? null : entry;
    }

    @Nullable
    Object valueOf(NearEntry entry, EntryPolicy policy) {
        return copies && policy.copy() ? entry.value() : near.uncopiedValue(entry);
    }

    public @Nullable Hit near(EntryKey key, EntryPolicy policy, CallContext call) {
        Transaction transaction = call.transaction();
        NearEntry entry = nearEntry(key, Long.MAX_VALUE, null);
        if (entry != null && transaction != null && transaction.hides(key, entry.header())) {
            // The store's entry would be hidden too, and the method's result could not be stored, so neither is tried.
            return transaction.mayHaveUnsentChanges(entry.header()) ? new Hit(entry.header(), null, true) : null;
        }
        Hit hit = entry == null ? null : hit(key, entry.header(), valueOf(entry, policy), null, policy, call);
        if (hit != null && !hit.detached()) {
            counters.nearHits().increment();
        }
        return hit;
    }

    /**
     * Takes what the store found, and keeps a near copy of it.
     *
     * @param asOf the near cache's position before the store was asked
     * @param shared whether other callers take the same answer
     */
    public @Nullable Hit stored(
            EntryKey key, Found found, Stamp asOf, boolean shared, EntryPolicy policy, CallContext call) {
        Entry entry = found.entry();
        if (entry == null || missScore > 0) {
            missScore =
                    entry == null ? Math.min(missScore + HITS_PER_MISS, MOST_MISS_SCORE) : Math.max(0, missScore - 1);
        }
        if (entry == null) {
            return miss(
                    key,
                    switch (found.state()) {
                        case UNAVAILABLE -> "Redis is unavailable";
                        case LOCKED -> "another node is loading it";
                        default ->
                            found.token() == Header.NO_TOKEN
                                    ? "there is no entry"
                                    : "its entry is no longer valid: it was evicted";
                    });
        } else if (!entry.header().isFresh(System.nanoTime())) {
            return miss(key, "its entry has expired");
        }
        keepFound(key, entry, asOf);
        return visible(key, entry, shared || copiesNear, policy, call);
    }

    /** Takes a valid entry of any age. */
    public @Nullable Hit visible(EntryKey key, Entry entry, boolean shared, EntryPolicy policy, CallContext call) {
        if (call.transaction() != null && call.transaction().hides(key, entry.header())) {
            return miss(key, "this transaction has evicted it");
        } else if (remote && !veto.trusts(entry.header())) {
            return miss(key, "its derived tags cannot be relied on");
        }
        return decode(key, entry, shared, null, policy, call);
    }

    /**
     * Takes what another caller of this node found or loaded.
     *
     * @param stamp how old its data is, or null if it was read from the store
     */
    public @Nullable Hit shared(
            EntryKey key, Entry entry, @Nullable Stamp stamp, EntryPolicy policy, CallContext call) {
        return count(decode(key, entry, true, stamp, policy, call));
    }

    /**
     * Takes what the caller's transaction has loaded or written, unless somebody else has evicted it since.
     *
     * @param now from {@link io.tagcache.internal.store.Store#stamp}, so that the near cache knows of every such eviction
     */
    public @Nullable Hit staged(StagedEntry own, Stamp now, EntryPolicy policy, CallContext call) {
        Fill fill = own.fill();
        Header header = fill.entry().header();
        boolean valid = now.isKnown()
                ? near.notEvictedSince(fill.key().id(), header.tags(), own.madeAt(), Set.of())
                : own.isPut();
        return valid && header.isFresh(System.nanoTime())
                ? count(decode(fill.key(), fill.entry(), false, fill.stamp(), policy, call))
                : null;
    }

    /** A shared entry is decoded once, and an immutable value is then the same object for all its callers. */
    private @Nullable Hit decode(
            EntryKey key, Entry entry, boolean shared, @Nullable Stamp asOf, EntryPolicy policy, CallContext call) {
        if (veto.hides(entry.header(), System.nanoTime())) {
            return miss(key, "its derived tags cannot vouch for it to this caller");
        }
        try {
            Object value = shared ? entry.retain(values).get() : entry.decode(values);
            return hit(key, entry.header(), value, asOf, policy, call);
        } catch (UndecodableValueException e) {
            return unreadable(key, String.valueOf(e.getMessage()));
        }
    }

    /** Keeps a near copy of an entry that was read from the store, if it can be relied on. */
    public void keepFound(EntryKey key, @Nullable Entry entry, Stamp asOf) {
        if (copiesNear && entry != null && veto.trusts(entry.header())) {
            keepNear(key, entry, asOf);
        }
    }

    /** Keeps a near copy of an entry that was valid as of the stamp, and returns whether it could. */
    boolean keepNear(EntryKey key, Entry entry, Stamp asOf) {
        try {
            return copiesNear && near.install(key, entry.header(), entry.retain(values), asOf);
        } catch (UndecodableValueException e) {
            // Whoever reads the entry is told why.
            return false;
        }
    }

    private @Nullable Hit hit(
            EntryKey key,
            Header header,
            @Nullable Object value,
            @Nullable Stamp asOf,
            EntryPolicy policy,
            CallContext call) {
        if (!policy.fits().test(value)) {
            return value == null
                    ? miss(key, "it holds null, which the method may not return")
                    : unreadable(key, "it holds a " + value.getClass().getName() + " that the method could not return");
        }
        Load load = call.enclosingLoad();
        if (load != null) {
            load.inherit(key, key.id(), header, asOf);
        }
        return new Hit(header, value, call.mustRunMethod(value));
    }

    public @Nullable Hit count(@Nullable Hit hit) {
        if (hit != null && !hit.detached()) {
            counters.storeHits().increment();
        }
        return hit;
    }

    /** After a deployment every entry of a cache may be unreadable, so this warns once a minute. */
    private @Nullable Hit unreadable(EntryKey key, String cause) {
        long now = System.nanoTime();
        if (now - nextWarning >= 0) {
            nextWarning = now + WARNING_PAUSE;
            logger.warn("An entry of cache '" + TagIds.escape(cache)
                    + "' cannot be read, so it counts as a miss and will be replaced: " + cause);
        }
        return miss(key, cause);
    }

    private static @Nullable Hit miss(EntryKey key, String cause) {
        if (logger.isDebugEnabled()) {
            logger.debug("Miss for " + key + ": " + cause);
        }
        return null;
    }

    /** Returns whether a read may well miss, so that it should ask for the load lock at once. */
    public boolean expectsMiss(EntryKey key) {
        return missScore > 0 || (copiesNear && near.holdsEvicted(key));
    }

    /** Refuses valid entries whose tags may not show all that has changed. It is asked on the calling thread. */
    public interface Veto {

        /** Returns whether this caller must miss the entry, wherever it was found. It must be quick. */
        boolean hides(Header header, long now);

        /** Returns false if an entry that came from Redis is to be replaced as if it had expired. */
        boolean trusts(Header header);
    }
}
