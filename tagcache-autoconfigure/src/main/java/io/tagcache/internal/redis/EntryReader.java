package io.tagcache.internal.redis;

import static io.tagcache.internal.redis.KeyLayout.ENTRY;
import static io.tagcache.internal.redis.KeyLayout.LOCK;
import static io.tagcache.internal.redis.KeyLayout.RESERVATION;
import static io.tagcache.internal.redis.KeyLayout.VERSION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads entries. One is valid if it is of this epoch and each of its tags still has the version that it names.
 *
 * <p>The versions need not be fetched if this node's copy of the log is up to date, reaches back to the entry's fill,
 * and shows none of its tags since.
 */
final class EntryReader {

    private static final int MISSING = 0;
    private static final int VALID = 1;
    private static final int LOCKED = 3;
    private static final int RESERVED = 4;

    private final LocalNode self;
    private final EntryFormat format;
    private final LoadLocks locks;
    private final Map<String, ReadPredictor> predictorsByCache = new ConcurrentHashMap<>();

    EntryReader(LocalNode self, EntryFormat format, LoadLocks locks) {
        this.locks = locks;
        this.self = self;
        this.format = format;
    }

    CompletableFuture<Found> read(Pipeline pipeline, EntryKey key, Collection<String> knownTags) {
        ReadPredictor predictor = predictorOf(key);
        if (predictor.expectsRecent()) {
            return readByLog(pipeline, key, predictor);
        } else if (pipeline.isClustered() || predictor.expectsKnownTags()) {
            return readWithVersions(pipeline, key, predictor, knownTags);
        }
        // The script checks the entry against Redis's own log, which may reach further back than this node's copy.
        return claim(pipeline, key, Header.NO_TOKEN, Store.NO_LOCK);
    }

    boolean usesKnownTags(EntryKey key) {
        return !predictorOf(key).expectsRecent();
    }

    private CompletableFuture<Found> readByLog(Pipeline pipeline, EntryKey key, ReadPredictor predictor) {
        String entry = self.layout.key(ENTRY, key.id());
        if (self.follower.isLeased(System.nanoTime())) {
            return pipeline.get(List.of(entry), predictor.weight(key))
                    .thenCompose(read -> validateByLog(pipeline, key, read.values()[0], true, predictor));
        }
        // With no lease, an eviction may have returned that this node has not heard of yet.
        return pipeline.getWithHead(entry, predictor.weight(key))
                .thenCompose(read -> validateByLog(
                        pipeline, key, read.values()[0], self.cursor.applied().covers(read.head()), predictor));
    }

    private CompletableFuture<Found> validateByLog(
            Pipeline pipeline, EntryKey key, byte @Nullable [] bytes, boolean logIsCurrent, ReadPredictor predictor) {
        return validate(key, bytes, predictor, (header, entry) -> isValid(pipeline, header, entry, logIsCurrent));
    }

    private CompletableFuture<Found> readWithVersions(
            Pipeline pipeline, EntryKey key, ReadPredictor predictor, Collection<String> knownTags) {
        List<String> expected = new ArrayList<>(knownTags.size() + 2);
        expected.addAll(key.impliedTags());
        expected.addAll(TagIds.ofTags(knownTags));
        List<String> keys = new ArrayList<>(expected.size() + 1);
        keys.add(self.layout.key(ENTRY, key.id()));
        return pipeline.get(addVersionKeys(keys, expected), predictor.weight(key))
                .thenCompose(read -> validate(key, read.values()[0], predictor, (header, entry) -> {
                    boolean guessed = header.tags().equals(expected);
                    predictor.guessed(guessed);
                    boolean matches = guessed && EntryFormat.hasVersions(entry, read.values(), 1);
                    // On Cluster the versions may have been read before a fill and the entry after it, so a mismatch is
                    // checked again.
                    return matches || (guessed && !pipeline.isClustered())
                            ? completedFuture(matches)
                            : isValid(pipeline, header, entry, false);
                }));
    }

    /** Turns the bytes under an entry's key into a result. Only an entry of this epoch is given to the check. */
    private CompletableFuture<Found> validate(
            EntryKey key,
            byte @Nullable [] bytes,
            ReadPredictor predictor,
            BiFunction<Header, byte[], CompletableFuture<Boolean>> check) {
        if (bytes == null) {
            return completedFuture(Found.missing(Header.NO_TOKEN));
        }
        Header header = isCurrent(bytes) ? format.header(bytes, bytes.length) : null;
        if (header == null) {
            return completedFuture(Found.missing(EntryFormat.token(bytes)));
        }
        return check.apply(header, bytes)
                .thenApply(valid -> valid ? found(key, header, bytes, predictor) : Found.missing(header.token()));
    }

    /**
     * Returns a valid entry other than the one with the {@code rejected} token, or else tries to take the load lock.
     */
    CompletableFuture<Found> claim(Pipeline pipeline, EntryKey key, long rejected, long lock) {
        ReadPredictor predictor = predictorOf(key);
        long askedAt = System.nanoTime();
        boolean leased = self.follower.isLeased(askedAt);
        ScriptStep claim = new ScriptStep(
                        Script.CLAIM,
                        key.id(),
                        ScriptStep.token(self.cursor.applied().epoch()),
                        ScriptStep.token(rejected),
                        ScriptStep.token(lock),
                        self.settings.lockExpiry().toMillis(),
                        Reservation.MILLIS)
                .on(key.id(), ENTRY, LOCK)
                .weighing(4)
                .returning(predictor.weight(key));
        if (pipeline.isClustered()) {
            claim.on(key.id(), RESERVATION);
        }
        return pipeline.run(claim).thenCompose(reply -> {
            byte[] bytes = reply.data();
            long token = EntryFormat.token(bytes);
            if (reply.code() == LOCKED) {
                return completedFuture(new Found(Found.State.LOCKED, null, token));
            } else if (reply.code() == RESERVED) {
                locks.taken(key.id(), lock, new Reservation(token, askedAt));
                return completedFuture(
                        Found.missing(EntryFormat.token(Arrays.copyOfRange(bytes, Long.BYTES, bytes.length))));
            } else if (reply.code() == MISSING) {
                if (lock != Store.NO_LOCK) {
                    locks.taken(key.id(), lock, null);
                }
                return completedFuture(Found.missing(token));
            }
            Header header = format.header(bytes, bytes.length);
            if (header == null) {
                return claim(pipeline, key, token, lock);
            }
            return (reply.code() == VALID ? completedFuture(true) : isValid(pipeline, header, bytes, leased))
                    .thenCompose(valid -> valid
                            ? completedFuture(found(key, header, bytes, predictor))
                            : claim(pipeline, key, token, lock));
        });
    }

    /** Looks at an entry without fetching its value. */
    CompletableFuture<Inspected> inspect(Pipeline pipeline, String id) {
        boolean leased = self.follower.isLeased(System.nanoTime());
        ScriptStep step = new ScriptStep(Script.INSPECT, id).on(id, ENTRY).weighing(2);
        return pipeline.run(step).thenCompose(reply -> {
            Header header = format.header(reply.data(), (int) reply.code());
            if (header == null || !isCurrent(reply.data())) {
                return completedFuture(new Inspected(id, header, header == null ? null : TagIds.EVERYTHING));
            }
            return isValidByLog(header, reply.data(), leased)
                    ? completedFuture(new Inspected(id, header, null))
                    : firstEvicted(pipeline, header, reply.data())
                            .thenApply(tag -> new Inspected(
                                    id, header, tag < 0 ? null : header.tags().get(tag)));
        });
    }

    private boolean isCurrent(byte[] entry) {
        return EntryFormat.isOfEpoch(entry, self.cursor.applied().epoch());
    }

    /** {@code logIsCurrent} says that this node has applied every eviction that had returned when the read began. */
    private CompletableFuture<Boolean> isValid(Pipeline pipeline, Header header, byte[] start, boolean logIsCurrent) {
        return isValidByLog(header, start, logIsCurrent)
                ? completedFuture(true)
                : firstEvicted(pipeline, header, start).thenApply(tag -> tag < 0);
    }

    private boolean isValidByLog(Header header, byte[] start, boolean logIsCurrent) {
        return logIsCurrent && self.follower.notEvictedSince(header.tags(), EntryFormat.validAsOf(start));
    }

    /** Gives the number of the first tag whose version is no longer the entry's, or -1. */
    private CompletableFuture<Integer> firstEvicted(Pipeline pipeline, Header header, byte[] start) {
        return pipeline.get(addVersionKeys(new ArrayList<>(), header.tags()), 0)
                .thenApply(versions -> EntryFormat.firstChanged(start, versions.values(), 0));
    }

    private List<String> addVersionKeys(List<String> keys, List<String> tags) {
        for (String tag : tags) {
            keys.add(self.layout.key(VERSION, tag));
        }
        return keys;
    }

    private Found found(EntryKey key, Header header, byte[] bytes, ReadPredictor predictor) {
        predictor.saw(key, header, self.follower.notEvictedSince(List.of(), EntryFormat.validAsOf(bytes)));
        return Found.valid(new Entry(header, bytes));
    }

    private ReadPredictor predictorOf(EntryKey key) {
        return predictorsByCache.computeIfAbsent(key.cacheId(), cache -> new ReadPredictor());
    }

    /**
     * The result of inspecting a key.
     *
     * @param id the key's id
     * @param header null if there is no entry
     * @param evictedBy an id whose eviction has made the entry invalid, if there is one
     */
    record Inspected(
            String id, @Nullable Header header, @Nullable String evictedBy) {

        boolean valid() {
            return header != null && evictedBy == null;
        }

        boolean has(String tag) {
            return valid() && header != null && header.tags().contains(tag);
        }
    }
}
