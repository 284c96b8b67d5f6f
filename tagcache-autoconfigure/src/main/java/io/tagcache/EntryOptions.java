package io.tagcache;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The tags and time to live of an entry. Immutable. */
public final class EntryOptions {

    private final List<String> tags;
    private final @Nullable Duration ttl;

    private EntryOptions(List<String> tags, @Nullable Duration ttl) {
        this.tags = tags;
        this.ttl = ttl;
    }

    /**
     * Returns options with these tags and the cache's time to live.
     *
     * @param tags plain text, never evaluated; may be empty
     * @return the options
     */
    public static EntryOptions tags(String... tags) {
        return new EntryOptions(List.of(tags), null);
    }

    /**
     * Returns options with these tags and the cache's time to live.
     *
     * @param tags plain text, never evaluated; may be empty
     * @return the options
     */
    public static EntryOptions tags(Collection<String> tags) {
        return new EntryOptions(List.copyOf(tags), null);
    }

    /**
     * Returns a copy with another time to live.
     *
     * @param ttl a positive duration
     * @return the copy
     */
    public EntryOptions ttl(Duration ttl) {
        Assert.isTrue(ttl.compareTo(Duration.ZERO) > 0, () -> "The time to live must be positive, but is " + ttl);
        return new EntryOptions(tags, ttl);
    }

    /** {@return the tags} */
    public List<String> getTags() {
        return tags;
    }

    /** {@return the time to live, or null for that of the cache} */
    public @Nullable Duration getTtl() {
        return ttl;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EntryOptions that && tags.equals(that.tags) && Objects.equals(ttl, that.ttl);
    }

    @Override
    public int hashCode() {
        return Objects.hash(tags, ttl);
    }

    @Override
    public String toString() {
        return "EntryOptions[tags=" + tags + ", ttl=" + ttl + "]";
    }
}
