package io.tagcache.internal.core.dependencies;

import io.micrometer.observation.Observation;
import io.tagcache.internal.core.scopes.ScopedReads;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Scope;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import io.tagcache.internal.transaction.EnclosingLoad;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a cached method or loader. It collects what the result depends on: the tags that the method adds, and those
 * of the cached values that it reads. Nested calls find it through {@link CurrentLoad}, or in the Reactor context under {@code Load.class}.
 */
public final class Load implements EnclosingLoad {

    /** A recording that is never closed must not fill the heap. */
    private static final int MOST_RECORDED_TAGS = 1_000_000;

    private final @Nullable EnclosingVerification verification;
    private final TagSource.@Nullable Reads reads;
    private final @Nullable Load parent;
    private final Collection<EntryKey> keys;
    private final Observation observation;
    private final int maxTags;
    private final LoadNotes notes;
    private final boolean isRecording;

    /** The loads that this one passes everything on to; usually none. */
    private final List<Load> owners;

    /** The loads that it passes only tags on to, so that an unrelated caller cannot keep them out of the cache. */
    private final List<OpenLoad> guesses;

    private final Thread thread = Thread.currentThread();
    private volatile @Nullable OpenLoad listed;
    private volatile boolean ended;

    /**
     * Begins a load, which must be {@linkplain #end ended}.
     *
     * @param parent the load whose method made the call, if any
     * @param keys the keys that it loads
     * @param maxTags the most tags that an entry may have
     */
    public Load(
            @Nullable Load parent,
            Collection<EntryKey> keys,
            Observation observation,
            @Nullable EnclosingVerification verification,
            TagSource.@Nullable Reads reads,
            int maxTags) {
        this.verification = verification;
        this.reads = reads;
        this.parent = parent;
        this.keys = keys;
        this.observation = observation;
        this.maxTags = maxTags;
        // It leaves room for the entry's keys and its cache.
        this.notes = new LoadNotes(maxTags + 4L);
        this.isRecording = false;
        this.owners = List.of();
        this.guesses = List.of();
    }

    /** Makes a recording, or with no room for tags a stand-in. */
    private Load(@Nullable Load parent, List<Load> owners, List<OpenLoad> guesses, int maxTags) {
        EnclosingVerification found = null;
        for (Load owner : owners) {
            found = found != null ? found : owner.verification;
        }
        this.verification = found;
        this.reads = null;
        this.parent = parent;
        this.keys = List.of();
        this.observation = Observation.NOOP;
        this.maxTags = maxTags;
        this.notes = maxTags == 0 ? LoadNotes.NONE : new LoadNotes(maxTags);
        this.isRecording = maxTags > 0;
        this.owners = owners;
        this.guesses = guesses;
    }

    /** Makes the load of a {@link TagRecording}, which keeps what it is told and passes it on to the enclosing load. */
    static Load forRecording(@Nullable Load enclosing) {
        return new Load(enclosing, enclosing == null ? List.of() : List.of(enclosing), List.of(), MOST_RECORDED_TAGS);
    }

    /** Makes a load that only passes on what it is told. */
    static Load standIn(@Nullable Load parent, List<Load> owners, List<OpenLoad> guesses) {
        return new Load(parent, owners, guesses, 0);
    }

    /** Returns the load or else the nearest around it that has not ended and is no stand-in. */
    static @Nullable Load openOf(@Nullable Load load) {
        Load open = load;
        while (open != null && (open.ended || open.isStandIn())) {
            open = open.parent;
        }
        return open;
    }

    /** Returns the load that a new thread works for, given that of the thread that starts it. A recording stays on its own thread. */
    static @Nullable Load starterOf(@Nullable Load bound) {
        Load starter = openOf(bound);
        while (starter != null && starter.isRecording) {
            starter = openOf(starter.parent);
        }
        return starter;
    }

    /** Notes that another thread is working for this load. */
    void handedOff() {
        OpenLoad own = listed;
        if (own != null && own.handOffs != null) {
            own.handOffs.seen();
        }
    }

    boolean hasEnded() {
        return ended;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isStandIn() {
        return notes == LoadNotes.NONE;
    }

    /** Runs the method, or a part of it, with this load on the thread. */
    @SuppressWarnings("try")
    public <T extends @Nullable Object> T call(Work<T> work) throws Throwable {
        Load outer = CurrentLoad.bind(this);
        try (Observation.Scope scope = observation.isNoop() ? Observation.Scope.NOOP : observation.openScope()) {
            return work.run();
        } finally {
            CurrentLoad.bind(outer);
        }
    }

    /** Returns the verification that this load is part of, if any. It has every nested hit verified too. */
    public @Nullable EnclosingVerification verification() {
        return verification;
    }

    /** Returns what the load has read, if tags are derived from that. */
    public TagSource.@Nullable Reads reads() {
        return reads;
    }

    /** If tags are derived, lets threads with no load count for this one. Its own thread calls this before the method. */
    public void list(HandOffs handOffs) {
        if (reads != null) {
            listed = OpenLoads.add(this, handOffs, maxTags);
        }
    }

    /** Notes that the method, which is about to run, may return before its result is there. */
    public void goAsync(boolean inReactorContext, boolean mayStartCoroutines) {
        OpenLoad own = listed == null && mayStartCoroutines ? OpenLoads.add(this, null, maxTags) : listed;
        if (own != null) {
            listed = own;
            own.inReactorContext = inReactorContext;
            own.startsCoroutines = mayStartCoroutines;
            own.async = true;
            OpenLoads.wentAsync(own);
        }
    }

    /** Says whether this thread is waiting for a connection or the like, which is no sign that others work for its loads. */
    public void waitsForResource(boolean waits) {
        for (Load load = this; load != null; load = load.parent) {
            OpenLoad own = load.listed;
            if (own != null && own.thread.equals(Thread.currentThread())) {
                own.waitsForResource = waits;
            }
        }
    }

    /** Returns the open loads that this one may be part of, apart from those that {@link #collectReads} reaches. */
    public List<Guess> guesses() {
        if (guesses.isEmpty()) {
            return parent == null ? List.of() : parent.guesses();
        }
        List<Guess> all = new ArrayList<>(guesses.size());
        guesses.forEach(guess -> all.add(new Guess(guess.load, guess.isLikelyFor(thread))));
        return all;
    }

    /** Adds the reads of this load, and of those that its result may become part of, to a list, which it returns. */
    public List<TagSource.Reads> collectReads(List<TagSource.Reads> into) {
        if (reads != null && !ended) {
            into.add(reads);
        }
        if (owners.isEmpty() && parent != null) {
            parent.collectReads(into);
        }
        owners.forEach(owner -> owner.collectReads(into));
        return into;
    }

    /** Adds tags, as users write them. */
    public void add(Collection<String> tags) {
        receive(tags, List.of(), null, null);
    }

    /**
     * Records that the method used something that has these tags.
     *
     * @param asOf up to when that is known to have been valid, if that may be before this load's own stamp
     */
    public void inherit(Collection<String> tagIds, @Nullable Stamp asOf) {
        receive(List.of(), tagIds, asOf, null);
    }

    /** Records that the method read an entry. */
    public void inherit(EntryKey key, String keyId, Header header, @Nullable Stamp asOf) {
        Long expiresAt = header.tags().contains(Collected.EXPIRING) ? header.storedAt() + header.ttl() : null;
        inherit(List.of(keyId), null);
        receive(List.of(), header.tags(), asOf, expiresAt);
        dependOn(key.scope());
    }

    /** Records that the method used the result of a nested load. */
    public void inherit(Collected nested) {
        inherit(TagIds.ofTags(nested.added()), null);
        receive(List.of(), nested.inherited(), nested.oldest(), nested.expiresAt());
        dependOn(nested.scoped());
        nested.doubts().stream().filter(Doubt::inherited).forEach(this::doubt);
    }

    /** Records that the method may have read data as old as the stamp, if there is one. */
    public void asOf(@Nullable Stamp stamp) {
        inherit(List.of(), stamp);
    }

    private void receive(
            Collection<String> tags, Collection<String> tagIds, @Nullable Stamp asOf, @Nullable Long expiresAt) {
        notes.add(tags, tagIds, asOf, expiresAt);
        for (int i = 0; i < owners.size(); i++) {
            owners.get(i).receive(tags, tagIds, asOf, expiresAt);
        }
        for (int i = 0; i < guesses.size(); i++) {
            OpenLoad guess = guesses.get(i);
            if (guess.takesFrom(thread)) {
                Stamp known = asOf != null && asOf.isKnown() ? asOf : null;
                guess.took(guess.load.notes.add(tags, tagIds, known, expiresAt), thread);
            }
        }
    }

    /** Records that the method used something that is in the scope. */
    public void dependOn(Scope scope) {
        if (!scope.varying().isEmpty()) {
            dependOn(ScopedReads.NONE.and(scope));
        }
    }

    /**
     * Records that the method itself read something that depends on its caller. The result is stored only if its key has
     * that part, or has another whose value the text contains, or if the method has {@code scoped = false}.
     *
     * @param text the value as the caller's other scopes would show it, or null. It is never stored or logged.
     * @param chosen whether the method itself chose the value. If the key then lacks it, the method is not cached again.
     */
    public void readUnder(String name, @Nullable Object value, @Nullable String text, boolean chosen) {
        dependOn(ScopedReads.direct(Scope.Part.of(name, value), text, chosen));
    }

    private void dependOn(ScopedReads scoped) {
        if (!scoped.reads().isEmpty()) {
            notes.add(scoped);
            owners.forEach(owner -> owner.dependOn(scoped));
        }
    }

    /** Casts doubt on the result. One that can be excused reaches the enclosing load at this one's end, unless it is. */
    public void doubt(Doubt doubt) {
        notes.add(doubt);
        if (owners.isEmpty() && parent != null && doubt.inherited() && doubt.excuse() == Doubt.Excuse.NOTHING) {
            parent.doubt(doubt);
        }
        owners.forEach(owner -> owner.doubt(doubt));
    }

    @Override
    public void spoil() {
        doubt(Doubt.QUIET);
    }

    public boolean isLoading(EntryKey key) {
        return (!ended && keys.contains(key)) || (parent != null && parent.isLoading(key));
    }

    /** Ends the load, and returns what it has collected. Tasks that outlive it keep none of that in memory. */
    public Collected end(@Nullable Throwable error) {
        leaveThreads();
        (error == null ? observation : observation.error(error)).stop();
        return notes.take();
    }

    /** Makes the threads that still have this load count as having none. */
    void leaveThreads() {
        ended = true;
        OpenLoad own = listed;
        if (own != null) {
            OpenLoads.remove(own);
        }
    }

    /** Returns whether tags are derived, and the load has neither got any nor been doubted. */
    public boolean hasNoTags() {
        return reads != null && notes.isEmpty();
    }

    public Collected collected() {
        return notes.collected();
    }

    /** The verification of a hit, for which a method is run again. */
    public interface EnclosingVerification {}

    /** Code that runs in a load. */
    @FunctionalInterface
    public interface Task<T extends @Nullable Object, E extends Throwable> {
        T run() throws E;
    }

    /** The body of a load. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object> extends Task<T, Throwable> {}

    /**
     * A load that a thread may be working for.
     *
     * @param load the load
     * @param likely whether it is async, waits for a task or has lately done so, or the thread is a fork-join worker
     */
    public record Guess(Load load, boolean likely) {}
}
