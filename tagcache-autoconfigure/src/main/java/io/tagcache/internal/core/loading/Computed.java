package io.tagcache.internal.core.loading;

import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.entries.NotStored;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a {@link Loader} gave.
 *
 * @param values one for each missing position, in order. After a failure only their tags count.
 * @param puts the entries to overwrite
 * @param failure what the method threw, if it did
 */
public record Computed(
        List<Value> values, List<Put> puts, @Nullable Throwable failure) {

    /**
     * One loaded value.
     *
     * @param value the value
     * @param tags all of its tags, as users write them
     * @param storeUnder those of its keys under which it may be cached
     * @param otherwise why it may not be cached under its other keys
     */
    public record Value(@Nullable Object value, List<String> tags, List<KeyInCache> storeUnder, NotStored otherwise) {}

    /**
     * One overwrite.
     *
     * @param key the key
     * @param value its new value, which only evicts the key if it may not be stored under it
     * @param policy how the value is kept
     */
    public record Put(KeyInCache key, Value value, EntryPolicy policy) {}
}
