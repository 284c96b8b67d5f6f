package io.tagcache.internal.store;

import io.tagcache.internal.codec.key.Keys;
import io.tagcache.internal.codec.value.Values;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key in a cache. A scalar key is kept as it is, and a flat one as its parts, so that a near hit builds no text. */
public final class EntryKey {

    private final Space space;

    /** What keys are compared by: a scalar, an array of {@linkplain Keys#flatten parts}, or else the text. */
    private final Object value;

    /** What the text is made from, which cannot change; null if the value is the text. */
    private final @Nullable Object source;

    /** A copy of a {@code Long} value, the commonest key, so that comparing two follows no pointer. */
    private final long number;

    private final boolean isLong;
    private @Nullable String id;

    private EntryKey(Space space, Object value, @Nullable Object source) {
        this.space = space;
        this.value = value;
        this.source = source;
        this.isLong = value instanceof Long;
        this.number = isLong ? (Long) value : 0;
    }

    /** Returns the id of the key's own tag, which also names its entry. */
    public String id() {
        String known = id;
        if (known == null) {
            known = space.idOf(source == null ? (String) value : Keys.text(source));
            id = known;
        }
        return known;
    }

    /** Returns the tags that every entry under this key has: its cache and, in a scope, the key in no scope. */
    public List<String> impliedTags() {
        return space.isScoped() ? List.of(space.id, unscoped().id()) : List.of(space.id);
    }

    public Scope scope() {
        return space.scope;
    }

    /** Returns the same key in another scope. */
    public EntryKey in(Scope scope) {
        return new EntryKey(space.in(scope), value, source);
    }

    public EntryKey unscoped() {
        return space.isScoped() ? in(Scope.NONE) : this;
    }

    public String cacheId() {
        return space.id;
    }

    /** Returns roughly how many bytes of heap the key holds. */
    public long weight() {
        long weight = 40 + Values.weightOf(id()) + weightOf(value);
        for (Scope.Part part : space.scope.varying()) {
            weight += 150 + weightOf(part.value());
        }
        return weight;
    }

    private static long weightOf(@Nullable Object part) {
        if (part instanceof Object[] parts) {
            // Each part is referred to from the array and from the source.
            long weight = 0;
            for (Object each : parts) {
                weight += 16 + weightOf(each);
            }
            return weight;
        }
        return part == null ? 0 : Values.weightOf(part);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof EntryKey that) || (space != that.space && !space.isSameAs(that.space))) {
            return false;
        } else if (isLong) {
            return that.isLong && number == that.number;
        } else if (value instanceof Object[] parts) {
            return that.value instanceof Object[] theirs && Arrays.equals(parts, theirs);
        }
        return (source == null) == (that.source == null) && value.equals(that.value);
    }

    @Override
    public int hashCode() {
        if (isLong) {
            return space.hash + Long.hashCode(number);
        }
        return space.hash + (value instanceof Object[] parts ? Arrays.hashCode(parts) : value.hashCode());
    }

    @Override
    public String toString() {
        return id().substring(1);
    }

    /** The keys of one cache in one scope. A node has one instance for each cache, from which it makes the others. */
    public static final class Space {

        private final String id;
        private final String keyPrefix;
        private final int hash;

        private final Space unscoped;
        private final Scope scope;

        public Space(String cacheName) {
            this.id = TagIds.ofCache(cacheName);
            this.keyPrefix = TagIds.keyPrefix(id);
            this.hash = id.hashCode() * 0x9E3779B9;
            this.unscoped = this;
            this.scope = Scope.NONE;
        }

        private Space(Space unscoped, Scope scope) {
            this.id = unscoped.id;
            this.keyPrefix = unscoped.keyPrefix;
            this.hash = unscoped.hash
                    + (scope.separating().isEmpty() ? 0 : scope.separating().hashCode() * 0x85EBCA6B);
            this.unscoped = unscoped;
            this.scope = scope;
        }

        /** Returns the keys of the same cache in a scope. */
        public Space in(Scope other) {
            return other.separating().isEmpty() && other.varying().isEmpty() ? unscoped : new Space(unscoped, other);
        }

        private boolean isScoped() {
            return !scope.separating().isEmpty();
        }

        private boolean isSameAs(Space that) {
            return unscoped == that.unscoped && scope.separating().equals(that.scope.separating());
        }

        /** Returns the id of the tag that every entry of the cache has. */
        public String id() {
            return id;
        }

        /** Makes a key, or throws {@code UnreliableKeyException}. */
        public EntryKey key(@Nullable Object key) {
            if (key != null && Keys.isScalar(key)) {
                return new EntryKey(this, key, key);
            }
            @Nullable Object[] parts = key == null ? null : Keys.flatten(key);
            return parts == null
                    ? new EntryKey(this, Keys.text(key), null)
                    : new EntryKey(this, parts, key instanceof Object[] elements ? elements.clone() : key);
        }

        /** Returns the id of the key that has this text. */
        public String idOf(String keyText) {
            return keyPrefix + TagIds.shorten(isScoped() ? keyText + scope.text() : keyText);
        }
    }
}
