package io.tagcache.internal.core.dependencies;

import io.tagcache.internal.core.dependencies.Doubt.Excuse;
import io.tagcache.internal.core.scopes.ScopedReads;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a value depends on, beyond its declared tags.
 *
 * @param added tags as users write them
 * @param inherited tag ids
 * @param scoped the scopes of the values that were read
 * @param oldest the stamp of the oldest value that was read, if any
 * @param doubts why the value must not be cached, unless they are excused
 * @param expiresAt the {@link System#nanoTime} that the value must not outlive, if any
 */
public record Collected(
        List<String> added,
        List<String> inherited,
        ScopedReads scoped,
        @Nullable Stamp oldest,
        List<Doubt> doubts,
        @Nullable Long expiresAt) {

    public static final Collected NOTHING =
            new Collected(List.of(), List.of(), ScopedReads.NONE, null, List.of(), null);

    /** Marks an entry that only its expiry keeps right, so that every node expires what it builds from the entry with it. */
    static final String EXPIRING = TagIds.ofTag("tagcache:ttl");

    public Stamp stamp(Stamp own) {
        return oldest == null ? own : own.min(oldest);
    }

    public boolean hasDoubt(Excuse excuse) {
        return !doubts.isEmpty() && doubts.stream().anyMatch(doubt -> doubt.excuse() == excuse);
    }

    /** Returns what a value depends on of which only this doubt is known. */
    public static Collected of(Doubt doubt) {
        return new Collected(List.of(), List.of(), ScopedReads.NONE, null, List.of(doubt), null);
    }

    /** Drops the doubts that have this excuse. */
    public Collected excusing(Excuse excuse) {
        List<Doubt> left =
                doubts.stream().filter(doubt -> doubt.excuse() != excuse).toList();
        return new Collected(added, inherited, scoped, oldest, left, expiresAt);
    }

    /** Lets the value, and all that is built from it, live for this many nanoseconds at most. */
    public Collected expiringIn(long ttl) {
        List<String> marked =
                Stream.concat(inherited.stream(), Stream.of(EXPIRING)).toList();
        return new Collected(added, marked, scoped, oldest, doubts, earlier(expiresAt, System.nanoTime() + ttl));
    }

    public Collected withScoped(ScopedReads others) {
        return new Collected(added, inherited, others, oldest, doubts, expiresAt);
    }

    /** Shortens a time to live, in nanoseconds, to what the value has left. */
    public long limit(long ttl) {
        return expiresAt == null ? ttl : Math.max(1_000_000, Math.min(ttl, expiresAt - System.nanoTime()));
    }

    static @Nullable Long earlier(@Nullable Long one, @Nullable Long other) {
        return one == null || (other != null && other - one < 0) ? other : one;
    }
}
