package io.tagcache.aspect;

import io.tagcache.aspect.expression.Scope;
import io.tagcache.aspect.expression.UnreliableTextException;
import io.tagcache.codec.UnreliableKeyException;
import io.tagcache.core.Region;
import io.tagcache.store.EntryKey;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * One key in one cache that a call reads or writes.
 *
 * @param operation the operation that it is for
 * @param scope what that operation's expressions see
 * @param cache the cache, which is ours
 * @param key the key, as the annotation gave it
 * @param entryKey the key, fixed against changes to the arguments
 */
record Slot(
        Operation operation,
        Scope scope,
        Cache cache,
        @Nullable Object key,
        EntryKey entryKey) {

    /** {@return the slot, or null if the call has no reliable key} */
    static @Nullable Slot of(Operation operation, Scope scope, Cache cache, Problems problems) {
        Object key = null;
        try {
            key = operation.keyFor(scope);
            return new Slot(
                    operation, scope, cache, key, Operation.regionOf(cache).key(key));
        } catch (UnreliableKeyException | UnreliableTextException ex) {
            problems.unreliableKey(ex, operation.kind(), cache, key);
            return null;
        }
    }

    /** {@return the same key in another of the operation's caches} */
    Slot in(Cache other) {
        return new Slot(operation, scope, other, key, Operation.regionOf(other).key(key));
    }

    Region region() {
        return Operation.regionOf(cache);
    }

    EntryKey currentKey() {
        return region().key(operation.keyFor(scope));
    }

    /** {@return whether the key comes out the same now, on this thread; if not, neither may the method's result} */
    boolean isUnchanged() {
        try {
            return currentKey().equals(entryKey);
        } catch (RuntimeException ex) {
            return false;
        }
    }
}
