package io.tagcache.internal.near;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.internal.store.History;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The history of the local store, which is bounded by the number of ids. */
final class LocalHistory implements History {

    private static final int MOST_IDS = 10_000;

    private final NearCache near;
    private final Deque<Eviction> newestFirst = new ArrayDeque<>();

    /** For the key of an evicted entry whose memory has been given back, the id that evicted it. */
    private final Map<String, String> purged = Caffeine.newBuilder()
            .maximumSize(MOST_IDS)
            .executor(Runnable::run)
            .<String, String>build()
            .asMap();

    private long records;
    private int ids;

    LocalHistory(NearCache near) {
        this.near = near;
        near.beforePurging(entry -> entry.evictedBy()
                .ifPresent(cause -> entry.header().namesOf(entry.keyId()).forEach(name -> purged.put(name, cause))));
    }

    synchronized void add(Collection<String> evicted) {
        while (ids > MOST_IDS) {
            ids -= newestFirst.removeLast().ids().size();
        }
        newestFirst.addFirst(new Eviction(++records, Instant.now(), List.copyOf(evicted)));
        ids += evicted.size();
    }

    @Override
    public synchronized CompletableFuture<List<Eviction>> recent(int limit) {
        return completedFuture(newestFirst.stream().limit(limit).toList());
    }

    @Override
    public synchronized CompletableFuture<Optional<Eviction>> last(String id) {
        return completedFuture(newestFirst.stream()
                .filter(record -> record.ids().contains(id))
                .findFirst()
                .map(record -> new Eviction(record.seq(), record.at(), List.of(id))));
    }

    @Override
    public CompletableFuture<List<String>> causes(List<String> keyIds) {
        near.purgeAll();
        return completedFuture(
                keyIds.stream().map(purged::get).filter(Objects::nonNull).toList());
    }
}
