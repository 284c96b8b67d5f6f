package io.tagcache.autoconfigure;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.Versioned;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.support.NoOpCache;

/** A cache in which every read misses, so that loaders just run. */
final class NoOpTagCache extends NoOpCache implements TagCache {

    NoOpTagCache(String name) {
        super(name);
    }

    @Override
    public void put(Object key, @Nullable Object value, EntryOptions options) {}

    @Override
    public <T> @Nullable T get(Object key, EntryOptions options, Callable<T> loader) {
        return get(key, loader);
    }

    @Override
    public <K, V> Map<K, V> getAll(
            Collection<K> keys, Function<K, EntryOptions> options, Function<Set<K>, Map<K, V>> loader) {
        Map<K, V> values = new LinkedHashMap<>();
        if (keys.isEmpty()) {
            return values;
        }
        Map<K, V> loaded = loader.apply(new LinkedHashSet<>(keys));
        for (K key : keys) {
            V value = loaded.get(key);
            if (value != null) {
                values.put(key, value);
            }
        }
        return values;
    }

    @Override
    public <T> @Nullable Versioned<T> getVersioned(Object key, Class<T> type) {
        return null;
    }

    @Override
    public boolean compareAndSet(Object key, Versioned<?> expected, @Nullable Object value) {
        return false;
    }

    @Override
    public <T> @Nullable T update(Object key, Class<T> type, UnaryOperator<T> change) {
        return null;
    }
}
