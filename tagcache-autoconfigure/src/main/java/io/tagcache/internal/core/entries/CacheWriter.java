package io.tagcache.internal.core.entries;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.UnstorableValueException;
import io.tagcache.internal.codec.value.EncodedValue;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Collected;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Receipt;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.cache.support.NullValue;

/** Makes the entries of one cache, and stores them. */
public final class CacheWriter {

    private static final Log logger = LogFactory.getLog(CacheWriter.class);

    private final String cache;
    private final CacheSettings settings;
    private final int maxTags;
    private final int maxTagLength;
    private final Store store;
    private final NearCache near;
    private final Values values;
    private final HitReader reader;
    private final CacheCounters counters;

    public CacheWriter(
            String cache,
            CacheSettings settings,
            int maxTags,
            int maxTagLength,
            Store store,
            NearCache near,
            Values values,
            HitReader reader,
            CacheCounters counters) {
        this.cache = cache;
        this.settings = settings;
        this.maxTags = maxTags;
        this.maxTagLength = maxTagLength;
        this.store = store;
        this.near = near;
        this.values = values;
        this.reader = reader;
        this.counters = counters;
    }

    /** Makes an entry, or throws {@link UnstorableValueException}. */
    public Entry draft(
            KeyInCache key, @Nullable Object value, Collection<String> tags, Collected collected, EntryPolicy policy) {
        checkCount(tags.size() > maxTags
                && tags.stream().distinct().skip(maxTags).findAny().isPresent());
        String unknownScope = key.key().scope().problem();
        if (unknownScope != null) {
            throw new UnstorableValueException(unknownScope);
        }
        checkLengths(tags);
        checkLengths(collected.added());
        List<String> implied = key.key().impliedTags();
        Set<String> ids = new LinkedHashSet<>(implied);
        tags.forEach(tag -> ids.add(TagIds.ofTag(tag)));
        collected.added().forEach(tag -> ids.add(TagIds.ofTag(tag)));
        int own = ids.size();
        ids.addAll(collected.inherited());
        ids.remove(key.key().id());
        checkCount(ids.size() - implied.size() > maxTags);
        ids.addAll(key.aliasTags(policy));
        ids.remove(key.key().id());

        EncodedValue encoded = encode(value);
        Header header = new Header(
                Header.newToken(),
                List.copyOf(ids),
                own,
                System.nanoTime(),
                collected.limit(ttlOf(key, value, policy)),
                policy.staleIfError(),
                encoded.bytes().length);
        return new Entry(header, encoded);
    }

    long ttlOf(KeyInCache key, @Nullable Object value, EntryPolicy policy) {
        return policy.ttl() != 0
                ? policy.ttl()
                : EntryPolicy.nanos(
                        settings.ttl().apply(Objects.requireNonNullElse(key.given(), SimpleKey.EMPTY), value));
    }

    EncodedValue encode(@Nullable Object value) {
        if (value == null && !settings.cacheNullValues()) {
            throw new UnstorableValueException(
                    "Cache '" + cache + "' does not allow null values: its cache-null-values is false");
        }
        // RedisCache, too, reads Spring's marker for null back as null.
        return values.encodeToRetain(value instanceof NullValue && settings.cacheNullValues() ? null : value);
    }

    private void checkCount(boolean tooMany) {
        if (tooMany) {
            throw new UnstorableValueException(
                    "The value has too many tags, inherited ones included: tagcache.limits.tags is " + maxTags);
        }
    }

    private void checkLengths(Collection<String> tags) {
        for (String tag : tags) {
            if (tag.length() > maxTagLength) {
                throw new UnstorableValueException("A tag of the value has " + tag.length()
                        + " characters, and tagcache.limits.tag-length is " + maxTagLength);
            }
        }
    }

    /**
     * Caches a loaded entry with no wait for the store, and returns false if it cannot. Under a lease the node's copy of the
     * log is a fence by itself, so the near copy is served from now on. Other nodes wait on the load lock, if there is one, until the fill lands.
     */
    public boolean storeLater(Fill fill) {

        boolean queued = near.log().isLeased(System.nanoTime())
                && reader.keepNear(fill.key(), fill.entry(), fill.stamp())
                && store.fillLater(fill, result -> discardUnlessStored(fill, result));
        if (queued) {
            counters.puts().increment();
        }
        return queued;
    }

    /** Drops the near copy of an entry that was not stored, since the store may hold another value, and counts why. */
    private void discardUnlessStored(Fill fill, Fill.Result result) {
        if (!result.isStored()) {
            near.discard(fill.key(), fill.entry().header().token());
        }
        if (result.outcome() == Fill.Outcome.UNAVAILABLE) {
            counters.count(NotStored.REDIS_UNAVAILABLE);
        } else if (result.outcome() == Fill.Outcome.FENCED) {
            counters.fencedFills().increment();
            if (logger.isDebugEnabled()) {
                logger.debug(
                        "Not stored for " + fill.key()
                                + ": a tag was evicted while it was loading, or the log no longer reaches back to when the load began");
            }
        }
    }

    /** Sends a fill, and keeps a near copy if it is stored. */
    public CompletableFuture<Fill.Result> store(Fill fill, CallContext call) {
        if (!fill.stamp().isKnown()) {
            counters.count(store.status().outage() == null ? NotStored.UNKNOWN_AGE : NotStored.REDIS_UNAVAILABLE);
            store.unlock(fill.key(), fill.lock());
            return completedFuture(Fill.Result.UNAVAILABLE);
        }
        return call.resume(store.fill(fill)).thenApply(result -> {
            if (result.isStored()) {
                counters.puts().increment();
                reader.keepNear(fill.key(), fill.entry(), result.asOf());
            }
            discardUnlessStored(fill, result);
            return result;
        });
    }

    /**
     * Stores an entry whose key the writer has just evicted. Of two writers that overlap, neither can know who wrote
     * the database last, so the second to evict finds the key contested and leaves it empty.
     *
     * @param stamp from before the value was made
     */
    CompletableFuture<Boolean> overwrite(EntryKey key, Entry entry, Stamp stamp, Receipt evicted, CallContext call) {
        Set<String> contested = evicted.contested();
        if (!evicted.position().isKnown() || !stamp.isKnown()) {
            counters.count(evicted.position().isKnown() ? NotStored.UNKNOWN_AGE : NotStored.REDIS_UNAVAILABLE);
            return completedFuture(false);
        } else if (contested.contains(key.id())
                || !Collections.disjoint(contested, entry.header().tags())) {
            counters.fencedFills().increment();
            return completedFuture(false);
        }
        return store(new Fill(key, entry, stamp, evicted.records(), Fill.ANY, Store.NO_LOCK), call)
                .thenCompose(result -> switch (result.outcome()) {
                    // A load got in after the eviction, and near caches may have its value.
                    case REPLACED, UNAVAILABLE -> announce(key, call).thenApply(told -> result.isStored());
                    default -> completedFuture(result.isStored());
                });
    }

    CompletableFuture<Receipt> announce(EntryKey key, CallContext call) {
        return call.resume(store.announce(key));
    }
}
