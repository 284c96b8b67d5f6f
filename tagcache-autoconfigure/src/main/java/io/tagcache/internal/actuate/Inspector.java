package io.tagcache.internal.actuate;

import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.History;
import io.tagcache.internal.store.Scope;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** Looks at tags and entries in the store. It decodes no value, creates no cache, and counts as no hit or miss. */
public final class Inspector {

    private static final int SAMPLE = 20;

    private final Store store;

    Inspector(Store store) {
        this.store = store;
    }

    Tag tag(String tag) {
        String id = TagIds.ofTag(tag);
        long members = store.count(id).join();
        List<EntryName> sample = sample(id);
        // A set also lists entries that are gone and not yet swept. A sample has none, and covers a small set whole.
        boolean exact = members <= SAMPLE;
        String evictedAt = store.history()
                .last(id)
                .join()
                .map(record -> record.at().toString())
                .orElse(null);
        return new Tag(tag, exact ? sample.size() : members, exact || !store.isRemote(), sample, evictedAt);
    }

    /** Returns the last eviction that is known to have reached an entry of this name, with only the id that did. */
    Optional<ShownEviction> evictionOf(EntryName name) {
        List<String> keys = new ArrayList<>(List.of(name.id()));
        keys.addAll(name.otherReadings(someKeys(name.cache())));
        Set<String> ids = new LinkedHashSet<>(store.history().causes(keys).join());
        // The eviction of a key deletes its entry at once, which leaves only the log's record.
        ids.addAll(keys);
        return Futures.each(ids, store.history()::last).join().stream()
                .flatMap(Optional::stream)
                .max(Comparator.comparingLong(History.Eviction::seq))
                .map(ShownEviction::of);
    }

    List<String> someKeys(String cache) {
        return sample(TagIds.ofCache(cache)).stream().map(EntryName::key).toList();
    }

    private List<EntryName> sample(String id) {
        return store.sample(id, SAMPLE).join().stream()
                .map(EntryName::of)
                .sorted(Comparator.comparing(EntryName::cache).thenComparing(EntryName::key))
                .toList();
    }

    /** Returns the entry that has exactly this name, or else all that it may stand for, in no scope or else in any. */
    List<Entry> entries(EntryName name) {
        List<Entry> exact = find(List.of(name.id()));
        if (!exact.isEmpty()) {
            return exact;
        }
        List<String> readings = name.otherReadings(someKeys(name.cache()));
        List<Entry> unscoped = find(readings);
        return unscoped.isEmpty() ? find(inScopes(readings)) : unscoped;
    }

    /** An entry in a scope has its unscoped key as a tag, as have the entries that were built from it. */
    private List<String> inScopes(List<String> keyIds) {
        return Futures.each(
                        keyIds,
                        key -> store.sample(key, SAMPLE)
                                .thenApply(ids -> ids.stream()
                                        .filter(id -> Scope.isScopedForm(id, key))
                                        .toList()))
                .join()
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private List<Entry> find(List<String> ids) {
        return Futures.each(ids, this::inspect).join().stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private CompletableFuture<Optional<Entry>> inspect(String id) {
        return store.inspect(id)
                .thenApply(header -> header == null ? Optional.empty() : Optional.of(Entry.of(id, header)));
    }

    /** A tag, and some of its entries. Unless it is exact, the number of entries is an upper bound. Its last eviction is known while the log has it. */
    public record Tag(
            String tag,
            long entries,
            boolean exact,
            List<EntryName> sample,
            @Nullable String lastEvictedAt) implements OperationResponseBody {}

    /** An entry, without its value. It inherited tags from the entries that it was built from, at any depth. */
    public record Entry(
            String cache,
            String key,
            List<String> tags,
            List<String> inheritedTags,
            List<EntryName> builtFrom,
            long ageMillis,
            long timeLeftMillis,
            int sizeBytes)
            implements OperationResponseBody {

        static Entry of(String id, Header header) {
            EntryName name = EntryName.of(id);
            List<String> inherited =
                    header.tags().subList(header.ownTags(), header.tags().size());
            long age = Math.max(0, System.nanoTime() - header.storedAt());
            return new Entry(
                    name.cache(),
                    name.key(),
                    usersTags(header.tags().subList(0, header.ownTags())),
                    usersTags(inherited),
                    builtFrom(inherited),
                    TimeUnit.NANOSECONDS.toMillis(age),
                    TimeUnit.NANOSECONDS.toMillis(Math.max(0, header.ttl() - age)),
                    header.size());
        }

        /** In order, a key's scoped forms come right after it. They say more, so the key itself is then left out. */
        private static List<EntryName> builtFrom(List<String> inherited) {
            NavigableSet<String> keys = new TreeSet<>(inherited);
            return inherited.stream()
                    .filter(id -> TagIds.isKey(id)
                            && !Scope.isScopedForm(Objects.requireNonNullElse(keys.higher(id), ""), id))
                    .map(EntryName::of)
                    .toList();
        }

        private static List<String> usersTags(List<String> ids) {
            return ids.stream().filter(TagIds::isTag).map(TagIds::describe).toList();
        }
    }
}
