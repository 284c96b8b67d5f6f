package io.tagcache.jdbc.internal.link;

import io.tagcache.internal.core.DerivedTags;
import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.rules.Watches;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The tables and columns that entries depend on. All nodes share the list, which lasts as long as the epoch and so as long
 * as the entries.
 *
 * <p>A reader adds to the list, logs that, and waits until every node has the record; only then does it read. A writer
 * looks at the list after its commit. So a write is either seen by the read, or evicts what the read depends on.
 */
public final class WatchList {

    /** A load that has waited this long for another node goes on, and is not cached. */
    private static final Duration LONGEST_WAIT = Duration.ofMillis(250);

    private final CacheLink link;
    private final Map<Set<String>, CompletableFuture<?>> declaring = new ConcurrentHashMap<>();
    private volatile Declared declared = new Declared(0, Map.of());
    private volatile @Nullable Copy copy;

    public WatchList(CacheLink link) {
        this.link = link;
    }

    /** Declares the names that this node does not know to be declared, and waits for that if it is asked to. */
    public void declare(Set<String> names, boolean wait) {
        DerivedTags cache = link.get();
        if (cache == null || since(names) != null) {
            return;
        }
        CompletableFuture<?> mine = new CompletableFuture<Boolean>()
                .completeOnTimeout(true, LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        CompletableFuture<?> other = declaring.putIfAbsent(names, mine);
        if (other == null) {
            send(cache, names).whenComplete((ended, error) -> {
                declaring.remove(names);
                mine.complete(null);
            });
        }
        if (wait) {
            (other == null ? mine : other).join();
        }
    }

    /** Every name in the reply was added before the record, so that covers those of other nodes too. */
    private CompletableFuture<?> send(DerivedTags cache, Set<String> names) {
        return cache.catchUp()
                .thenCompose(before -> cache.declare(names)
                        .thenCompose(all -> all == null
                                ? CompletableFuture.completedFuture(null)
                                : cache.announce(Markers.WATCH_ADDED).thenAccept(logged -> {
                                    if (logged.isKnown() && logged.epoch() == before.epoch()) {
                                        remember(all, logged.epoch());
                                    }
                                })));
    }

    private synchronized void remember(Set<String> names, long epoch) {
        Map<String, Long> all = new HashMap<>(declared.epoch == epoch ? declared.at : Map.of());
        long now = System.nanoTime();
        names.forEach(name -> all.putIfAbsent(name, now));
        declared = new Declared(epoch, all);
    }

    /** Returns since when all writers have known of these names, or null unless they do. */
    public @Nullable Since since(Collection<String> names) {
        Declared known = declared;
        if (known.epoch == 0 || known.epoch != link.position().epoch()) {
            return null;
        }
        Long latest = null;
        for (String name : names) {
            Long at = known.at.get(name);
            if (at == null) {
                return null;
            }
            latest = latest == null || at - latest > 0 ? at : latest;
        }
        return latest == null ? null : new Since(new Stamp(known.epoch, Long.MAX_VALUE), latest);
    }

    /** Returns what is watched as far as this node has heard, which is enough before a statement. */
    public Watches known() {
        Copy last = copy;
        if (last != null && !last.outdated.getAsBoolean()) {
            return last.watches;
        }
        DerivedTags cache = link.get();
        if (cache == null) {
            return Watches.ALL;
        }
        BooleanSupplier outdated = cache.watch(Markers.WATCH_ADDED);
        Set<String> names = cache.declare(List.of()).join();
        if (names == null) {
            return Watches.ALL;
        }
        Copy read =
                new Copy(last != null && last.names.equals(names) ? last.watches : Watches.of(names), names, outdated);
        copy = read;
        return read.watches;
    }

    /** Returns whether nothing was watched when this node last looked. It never asks Redis. */
    public boolean isSurelyEmpty() {
        Copy last = copy;
        return declared.epoch == 0 && (last == null || last.names.isEmpty());
    }

    /** Returns at least all that had been declared when it was called, which a writer needs after its commit. */
    public Watches current() {
        DerivedTags cache = link.get();
        return cache != null && cache.catchUp().join().isKnown() ? known() : Watches.ALL;
    }

    /**
     * When some names were declared.
     *
     * @param epoch a stamp that fences a load of any other epoch, and no other load
     * @param at the time, on the monotonic clock
     */
    public record Since(Stamp epoch, long at) {

        private static final long LONGEST_WRITE = Duration.ofMinutes(10).toNanos();

        /** Returns whether a write that began before then may have yet to commit. */
        public boolean isRecent() {
            return System.nanoTime() - at < LONGEST_WRITE;
        }
    }

    private record Declared(long epoch, Map<String, Long> at) {}

    private record Copy(Watches watches, Set<String> names, BooleanSupplier outdated) {}
}
