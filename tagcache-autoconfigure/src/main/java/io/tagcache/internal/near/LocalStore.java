package io.tagcache.internal.near;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.codec.value.Prototype;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Fill.Outcome;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.History;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Receipt;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.StoreStatus;
import io.tagcache.internal.store.TagIds;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The near cache with nothing behind it: this JVM writes the log itself, and its lease never ends. */
public final class LocalStore implements Store {

    private final NearCache near;
    private final Values values;
    private final LocalHistory history;

    /** The tags of each open intent. */
    private final Map<Object, Collection<String>> intents = new ConcurrentHashMap<>();

    private final Set<String> declared = new HashSet<>();

    public LocalStore(NearCache near, Values values) {
        this.near = near;
        this.values = values;
        this.history = new LocalHistory(near);
        near.log().restart(new Stamp(Header.newToken(), 0));
        near.log().leaseUntil(System.nanoTime() + Long.MAX_VALUE / 2);
    }

    @Override
    public boolean isRemote() {
        return false;
    }

    @Override
    public CompletableFuture<Stamp> stamp() {
        return completedFuture(near.position());
    }

    @Override
    public CompletableFuture<Found> read(EntryKey key, Collection<String> knownTags) {
        return claim(key, Header.NO_TOKEN, NO_LOCK);
    }

    @Override
    public boolean usesKnownTags(EntryKey key) {
        return false;
    }

    /** Callers in one JVM already share a load, so there is no lock to take. */
    @Override
    public synchronized CompletableFuture<Found> claim(EntryKey key, long rejected, long lock) {
        NearEntry kept = kept(key);
        Entry entry = kept == null ? null : kept.original;
        return completedFuture(
                entry == null || entry.header().token() == rejected ? Found.missing(rejected) : Found.valid(entry));
    }

    @Override
    public void unlock(EntryKey key, long lock) {}

    @Override
    public CompletableFuture<Fill.Result> fill(Fill fill) {
        return completedFuture(fill(fill, fill.entry().retain(values)));
    }

    private synchronized Fill.Result fill(Fill fill, Prototype value) {
        Header header = fill.entry().header();
        if (!near.notEvictedSince(fill.key().id(), header.tags(), fill.stamp(), fill.exempt())) {
            return Fill.Result.FENCED;
        }
        NearEntry old = kept(fill.key());
        if (old != null && fill.replaces() != Fill.ANY && old.header().token() != fill.replaces()) {
            return new Fill.Result(Outcome.OCCUPIED, near.position());
        }
        near.install(fill.key(), header, value, near.position(), fill.entry());
        return new Fill.Result(old == null ? Outcome.STORED : Outcome.REPLACED, near.position());
    }

    @Override
    public CompletableFuture<Outcome> swap(EntryKey key, long expected, Entry entry) {
        Prototype value = entry.retain(values);
        synchronized (this) {
            NearEntry old = kept(key);
            if (old == null || old.header().token() != expected) {
                return completedFuture(Outcome.OCCUPIED);
            }
            near.install(key, entry.header(), value, near.position(), entry);
            return completedFuture(Outcome.REPLACED);
        }
    }

    @Override
    public CompletableFuture<Receipt> evict(Collection<String> tags, Stamp since) {
        return completedFuture(log(tags, since));
    }

    private synchronized Receipt log(Collection<String> tags, Stamp since) {
        if (tags.contains(TagIds.EVERYTHING)) {
            declared.clear();
            near.log().restart(new Stamp(Header.newToken(), 0));
        }
        Set<String> contested = new HashSet<>();
        for (String tag : tags) {
            if (since.isKnown() && !near.notEvictedSince(tag, List.of(), since, Set.of())) {
                contested.add(tag);
            }
        }
        long seq = near.position().seq() + 1;
        near.log().apply(seq, tags);
        near.log().settle(seq);
        history.add(tags);
        return new Receipt(near.position(), Set.of(seq), contested);
    }

    @Override
    public synchronized CompletableFuture<Receipt> announce(EntryKey key) {
        NearEntry kept = kept(key);
        Receipt receipt = log(List.of(key.id()), Stamp.NONE);
        if (kept != null) {
            near.install(key, kept.header(), kept.prototype, near.position(), kept.original);
        }
        return completedFuture(receipt);
    }

    @Override
    public Intent intend(Collection<String> tags) {
        Object name = new Object();
        intents.put(name, tags);
        return new Intent(Intent.NONE.recorded(), () -> intents.remove(name));
    }

    @Override
    public CompletableFuture<Boolean> isIntended(Set<String> tags) {
        return completedFuture(
                intents.values().stream().flatMap(Collection::stream).anyMatch(tags::contains));
    }

    @Override
    public synchronized CompletableFuture<@Nullable Set<String>> declare(Collection<String> names) {
        declared.addAll(names);
        return CompletableFuture.<@Nullable Set<String>>completedFuture(Set.copyOf(declared));
    }

    @Override
    public boolean hasOlderNodes() {
        return false;
    }

    private @Nullable NearEntry kept(EntryKey key) {
        long now = System.nanoTime();
        NearEntry entry = near.get(key, now);
        return entry != null && entry.header().isKept(now) ? entry : null;
    }

    @Override
    public void together(Runnable action) {
        action.run();
    }

    @Override
    public CompletableFuture<Long> count(String tag) {
        return completedFuture(keysWith(tag).count());
    }

    @Override
    public CompletableFuture<List<String>> sample(String tag, int limit) {
        return completedFuture(keysWith(tag).limit(limit).map(EntryKey::id).toList());
    }

    private Stream<EntryKey> keysWith(String tag) {
        return near.kept()
                .filter(entry -> entry.getValue().header().tags().contains(tag))
                .map(Map.Entry::getKey);
    }

    @Override
    public CompletableFuture<@Nullable Header> inspect(String keyId) {
        return CompletableFuture.<@Nullable Header>completedFuture(near.kept()
                .filter(entry -> entry.getKey().id().equals(keyId))
                .map(entry -> entry.getValue().header())
                .findAny()
                .orElse(null));
    }

    @Override
    public StoreStatus status() {
        return new StoreStatus("local", null, 0, 0, List.of());
    }

    @Override
    public History history() {
        return history;
    }

    @Override
    public void close() {}
}
