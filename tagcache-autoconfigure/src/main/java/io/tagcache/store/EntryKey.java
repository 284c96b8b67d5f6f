package io.tagcache.store;

import io.tagcache.codec.Keys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key in a cache. A scalar key is kept as it is, so that a near hit builds no text. */
public final class EntryKey {

    private final Space space;
    private final Object value;
    private final boolean scalar;

    /** A copy of a {@code Long} value, the commonest key, so that comparing two follows no pointer. */
    private final long number;

    private final boolean isLong;
    private @Nullable String id;

    private EntryKey(Space space, Object value, boolean scalar) {
        this.space = space;
        this.value = value;
        this.scalar = scalar;
        this.isLong = value instanceof Long;
        this.number = isLong ? (Long) value : 0;
    }

    /** Returns the id of the key's own tag, which also names its entry. */
    public String id() {
        String known = id;
        if (known == null) {
            known = space.idOf(scalar ? Keys.text(value) : (String) value);
            id = known;
        }
        return known;
    }

    /** Returns its id, and those of the keys of other types that {@linkplain Keys#aliases read the same}. */
    public List<String> aliasIds() {
        return scalar
                ? Keys.aliases(value).stream()
                        .map(alias -> space.key(alias).id())
                        .toList()
                : List.of(id());
    }

    public String cacheId() {
        return space.id;
    }

    /** Returns roughly how many bytes of heap the key holds. */
    public int weight() {
        return 112 + id().length() + (value instanceof String text ? text.length() : 0);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EntryKey that
                && space == that.space
                && scalar == that.scalar
                && (isLong ? that.isLong && number == that.number : value.equals(that.value));
    }

    @Override
    public int hashCode() {
        return space.hash + (isLong ? Long.hashCode(number) : value.hashCode());
    }

    @Override
    public String toString() {
        return id().substring(1);
    }

    /** The keys of one cache. A node has one instance for each cache. */
    public static final class Space {

        private final String id;
        private final String keyPrefix;
        private final int hash;

        public Space(String cacheName) {
            this.id = TagIds.ofCache(cacheName);
            this.keyPrefix = TagIds.keyPrefix(id);
            this.hash = id.hashCode() * 0x9E3779B9;
        }

        /** Returns the id of the tag that every entry of the cache has. */
        public String id() {
            return id;
        }

        /** Makes a key, or throws {@code UnreliableKeyException}. */
        public EntryKey key(@Nullable Object key) {
            return key != null && Keys.isScalar(key)
                    ? new EntryKey(this, key, true)
                    : new EntryKey(this, Keys.text(key), false);
        }

        /** Returns the id of the key that has this text. */
        public String idOf(String keyText) {
            return keyPrefix + TagIds.shorten(keyText);
        }
    }
}
