package io.tagcache.internal.store;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds entries, and decides which of them are valid. Tags are given as {@linkplain TagIds ids}.
 *
 * <p>Only starting, stopping and closing block. No future fails or waits for long: an outage shows in the results. Futures may complete on
 * an I/O thread, so only quick library code may be chained to them directly.
 */
public interface Store extends AutoCloseable {

    long NO_LOCK = 0;

    /** Returns whether entries live outside this JVM, so that near copies of them are worth keeping. */
    boolean isRemote();

    /**
     * Brings this node's {@link LogFollower} up to date with every eviction that has returned, and gives its position:
     * the stamp for a load that begins afterwards. It is {@link Stamp#NONE} in an outage.
     */
    CompletableFuture<Stamp> stamp();

    /**
     * Reads an entry.
     *
     * @param knownTags those of its tags that the caller knows, as users write them; this affects speed only
     */
    CompletableFuture<Found> read(EntryKey key, Collection<String> knownTags);

    /** Returns whether {@link #read} would make use of the known tags of this key, at present. */
    boolean usesKnownTags(EntryKey key);

    /**
     * Reads an entry, and tries to take its load lock if it is missing.
     *
     * @param rejected the token of an entry that counts as missing
     * @param lock a new token for the lock, or {@link #NO_LOCK} to take none
     */
    CompletableFuture<Found> claim(EntryKey key, long rejected, long lock);

    /** Releases a load lock that no {@link #fill} will release. */
    void unlock(EntryKey key, long lock);

    CompletableFuture<Fill.Result> fill(Fill fill);

    /**
     * Queues a fill that nobody is to wait for, or returns false if it cannot. This node's later requests for the key come after it, and
     * {@link #stop} waits for it.
     */
    default boolean fillLater(Fill fill, Consumer<Fill.Result> whenAnswered) {
        return false;
    }

    /**
     * Replaces the value of the entry that has the expected token, and keeps its tags and expiry. The caller must
     * {@link #announce} the key unless the outcome is {@code OCCUPIED}.
     */
    CompletableFuture<Fill.Outcome> swap(EntryKey key, long expected, Entry entry);

    /**
     * Evicts tags. The future completes once no node can serve them, or once the eviction has been kept for replay.
     *
     * @param since the stamp for {@link Receipt#contested}, or {@link Stamp#NONE} if that is not wanted
     */
    CompletableFuture<Receipt> evict(Collection<String> tags, Stamp since);

    /** Notes that a write is about to commit whose eviction will have these tags, or {@link TagIds#EVERYTHING}. */
    Intent intend(Collection<String> tags);

    /** Gives whether some node has an open intent with one of these tags, or true if the store cannot tell. */
    CompletableFuture<Boolean> isIntended(Set<String> tags);

    /**
     * Adds a few short names to a set that all nodes share and that lasts exactly as long as the epoch. Gives the whole
     * set, or null in an outage. With no names it only reads, and also gives null while nodes may still
     * be in the epoch before.
     */
    CompletableFuture<@Nullable Set<String>> declare(Collection<String> names);

    /** Returns whether a node of version 0.2.0 or earlier was a member at the last heartbeat. It is false before the first. */
    boolean hasOlderNodes();

    /** Evicts the near copies of an entry that has changed, and the values built from it, but not the entry itself. */
    CompletableFuture<Receipt> announce(EntryKey key);

    /** Runs a quick action and holds back requests meanwhile, so that those it makes travel together. */
    void together(Runnable action);

    /** Sends one request for each item in that way, and completes when all are answered. The function must run none of the users' code. */
    default <T> CompletableFuture<?> together(List<T> items, Function<T, CompletableFuture<?>> send) {
        if (items.size() <= 1) {
            return items.isEmpty() ? CompletableFuture.completedFuture(true) : send.apply(items.get(0));
        }
        CompletableFuture<?>[] answers = new CompletableFuture<?>[items.size()];
        together(() -> Arrays.setAll(answers, i -> send.apply(items.get(i))));
        return CompletableFuture.allOf(answers);
    }

    /** Counts the entries with a tag. The count may include some that are gone and not yet swept. */
    CompletableFuture<Long> count(String tag);

    /** Gives the key ids of at most {@code limit} valid entries with a tag. */
    CompletableFuture<List<String>> sample(String tag, int limit);

    /** Gives the header of the valid entry with that key id, or null. */
    CompletableFuture<@Nullable Header> inspect(String keyId);

    StoreStatus status();

    History history();

    /** Closes connections and ends threads. Until {@link #start}, reads miss and evictions are kept. */
    default void stop() {}

    /** Undoes {@link #stop}. A new store is running already. */
    default void start() {}

    @Override
    void close();
}
