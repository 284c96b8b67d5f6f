package io.tagcache;

import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * A {@link Cache} whose entries carry tags.
 *
 * <p>No method throws because Redis is unreachable: reads miss and evictions are replayed later. A key that is not
 * reliable, and a value that cannot be stored or is over a limit, are refused with an {@link
 * IllegalArgumentException}. Inside a transaction, writes are visible to it alone until it commits.
 */
public interface TagCache extends Cache {

    /**
     * Replaces the entry on every node. If one of its tags is evicted during the call, the key may be left empty.
     *
     * @param key the key
     * @param value the value
     * @param options the entry's tags and time to live
     */
    void put(Object key, @Nullable Object value, EntryOptions options);

    /**
     * Returns the cached value, or loads and caches it. One caller across all nodes runs the loader while the others
     * wait, for a bounded time. The value is not cached if its key or a tag is evicted during the load.
     *
     * @param <T> the value's type
     * @param key the key
     * @param options the entry's tags and time to live; the loader can add tags with {@link CacheTags#add}
     * @param loader runs on the calling thread
     * @return the cached or loaded value
     * @throws ValueRetrievalException if the loader throws
     */
    <T> @Nullable T get(Object key, EntryOptions options, Callable<T> loader);

    /**
     * Returns the values of many keys, and loads the missing ones in one call. Keys that another caller was loading,
     * and then did not store, are loaded in a further call.
     *
     * @param <K> the keys' type
     * @param <V> the values' type
     * @param keys the keys
     * @param options gives each key's tags and time to live
     * @param loader is given the missing keys; a key that it leaves out is cached as null
     * @return the keys that have a value other than null, in the order of {@code keys}
     */
    <K, V> Map<K, V> getAll(Collection<K> keys, Function<K, EntryOptions> options, Function<Set<K>, Map<K, V>> loader);

    /**
     * Reads an entry together with its version, for {@link #compareAndSet}.
     *
     * @param <T> the value's type
     * @param key the key
     * @param type the value's type
     * @return the value and its version, or null on a miss
     * @throws IllegalStateException if the cached value is of another type
     */
    <T> @Nullable Versioned<T> getVersioned(Object key, Class<T> type);

    /**
     * Atomically replaces the value if the entry has not been written or evicted since {@code expected} was read. The
     * entry keeps its tags and expiry. Inside a transaction the replacement follows the commit, and the entry is
     * evicted instead if another caller has changed it by then.
     *
     * @param key the key
     * @param expected what {@link #getVersioned} returned for this key
     * @param value the new value
     * @return whether the value was replaced
     */
    boolean compareAndSet(Object key, Versioned<?> expected, @Nullable Object value);

    /**
     * Changes a cached value with {@link #compareAndSet}, and tries again until no other writer gets in between.
     *
     * @param <T> the value's type
     * @param key the key
     * @param type the value's type
     * @param change may run several times, so it should have no side effects
     * @return the new value, or null on a miss, which stays a miss
     */
    <T> @Nullable T update(Object key, Class<T> type, UnaryOperator<T> change);
}
