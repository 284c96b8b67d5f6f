package io.tagcache.internal.core.dependencies;

import io.tagcache.internal.core.scopes.ScopedReads;
import io.tagcache.internal.store.Stamp;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a {@link Load} has {@link Collected} so far. Any thread may add to it. */
final class LoadNotes {

    /** Keeps nothing. */
    static final LoadNotes NONE = new LoadNotes(0);

    private Set<String> added = new LinkedHashSet<>();
    private Set<String> inherited = new LinkedHashSet<>();
    private final List<Doubt> doubts = new ArrayList<>(0);
    private ScopedReads scoped = ScopedReads.NONE;
    private @Nullable Stamp oldest;
    private @Nullable Long expiresAt;

    /** Past this many tags the value cannot be stored, so no more are kept. At zero nothing is. */
    private volatile long mostTags;

    LoadNotes(long mostTags) {
        this.mostTags = mostTags;
    }

    /** Returns how many of the tags are new. */
    int add(Collection<String> tags, Collection<String> tagIds, @Nullable Stamp asOf, @Nullable Long expiry) {
        if (mostTags == 0) {
            return 0;
        }
        synchronized (this) {
            int before = added.size() + inherited.size();
            addWithinLimit(tags, added);
            addWithinLimit(tagIds, inherited);
            oldest = oldest == null ? asOf : asOf == null ? oldest : oldest.min(asOf);
            expiresAt = Collected.earlier(expiresAt, expiry);
            return added.size() + inherited.size() - before;
        }
    }

    private void addWithinLimit(Collection<String> tags, Set<String> into) {
        for (Iterator<String> each = tags.iterator(); into.size() < mostTags && each.hasNext(); ) {
            into.add(Objects.requireNonNull(each.next(), "A tag must not be null"));
        }
    }

    void add(ScopedReads reads) {
        if (mostTags > 0) {
            synchronized (this) {
                scoped = scoped.and(reads);
            }
        }
    }

    synchronized void add(Doubt doubt) {
        if (mostTags > 0 && doubts.stream().noneMatch(doubt::isLike)) {
            doubts.add(doubt);
        }
    }

    synchronized boolean isEmpty() {
        return added.isEmpty() && inherited.isEmpty() && doubts.isEmpty();
    }

    synchronized Collected collected() {
        return new Collected(
                List.copyOf(added), List.copyOf(inherited), scoped, oldest, List.copyOf(doubts), expiresAt);
    }

    /** Returns what has been collected, and keeps nothing from then on. */
    synchronized Collected take() {
        Collected all = collected();
        mostTags = 0;
        added = Set.of();
        inherited = Set.of();
        return all;
    }
}
