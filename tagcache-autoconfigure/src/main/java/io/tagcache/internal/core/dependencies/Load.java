package io.tagcache.internal.core.dependencies;

import io.micrometer.observation.Observation;
import io.tagcache.internal.core.scopes.ScopedReads;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Scope;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import io.tagcache.internal.transaction.EnclosingLoad;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One run of a cached method or loader. It collects what the result depends on: the tags that the method adds, and those
 * of the cached values that it reads. Nested calls find it on the thread, or in the Reactor context under {@code
 * Load.class}.
 */
public final class Load implements EnclosingLoad {

    private static final ThreadLocal<@Nullable Load> CURRENT = new ThreadLocal<>();

    /** A recording that is never closed must not fill the heap. */
    private static final int MOST_RECORDED_TAGS = 1_000_000;

    private final @Nullable EnclosingVerification verification;
    private final TagSource.@Nullable Reads reads;

    private final @Nullable Load parent;
    private final Collection<EntryKey> keys;
    private final Observation observation;

    /** Past this many tags the value cannot be stored, so no more are kept. It leaves room for its keys and its cache. */
    private final long mostTags;

    /** The loads that this one stands in for, and passes everything on to; usually none. */
    private final List<Load> owners;

    private final Set<String> added = new LinkedHashSet<>();
    private final Set<String> inherited = new LinkedHashSet<>();
    private ScopedReads scoped = ScopedReads.NONE;
    private @Nullable Stamp oldest;
    private boolean spoiled;

    /**
     * Begins a load.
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
        this.mostTags = maxTags + 4L;
        this.owners = List.of();
    }

    /** Makes a stand-in, for work that may belong to any of these loads. */
    Load(List<Load> owners) {
        this(null, owners, 0);
    }

    private Load(@Nullable Load parent, List<Load> owners, int mostTags) {
        this.verification = owners.stream()
                .map(owner -> owner.verification)
                .filter(Objects::nonNull)
                .findAny()
                .orElse(null);
        this.reads = null;
        this.parent = parent;
        this.keys = List.of();
        this.observation = Observation.NOOP;
        this.mostTags = mostTags;
        this.owners = owners;
    }

    /** Makes the load of a {@link TagRecording}, which keeps what it is told and passes it on to the enclosing load. */
    static Load forRecording(@Nullable Load enclosing) {
        return new Load(enclosing, enclosing == null ? List.of() : List.of(enclosing), MOST_RECORDED_TAGS);
    }

    /** Returns the verification that this load is part of, if any. It has every nested hit verified too. */
    public @Nullable EnclosingVerification verification() {
        return verification;
    }

    /** Returns what the load has read, if tags are derived from that. */
    public TagSource.@Nullable Reads reads() {
        return reads;
    }

    /** Returns the load that is on this thread. */
    public static @Nullable Load current() {
        return CURRENT.get();
    }

    /** Returns the load that a caller with no Reactor context reads for. It may be a {@linkplain CoroutineLoads stand-in}. */
    public static @Nullable Load ofCaller() {
        Load bound = CURRENT.get();
        return bound != null ? bound : CoroutineLoads.forCaller();
    }

    /** Does the same for a subscriber whose context has no load. */
    public static @Nullable Load ofSubscriber() {
        Load bound = CURRENT.get();
        return bound != null ? bound : CoroutineLoads.forSubscriber();
    }

    /** Runs the method, or a part of it, with this load on the thread. */
    @SuppressWarnings("try")
    public <T extends @Nullable Object> T call(Work<T> work) throws Throwable {
        Load outer = bind(this);
        try (Observation.Scope scope = observation.isNoop() ? Observation.Scope.NOOP : observation.openScope()) {
            return work.run();
        } finally {
            bind(outer);
        }
    }

    /** Runs code that belongs to a load, or to none, on a thread that has not been running it. */
    public static void runIn(@Nullable Load load, Runnable code) {
        Load outer = bind(load);
        try {
            code.run();
        } finally {
            bind(outer);
        }
    }

    /** Puts a load on this thread, and returns the one that must be put back afterwards. */
    public static @Nullable Load bind(@Nullable Load load) {
        Load outer = CURRENT.get();
        CURRENT.set(load);
        return outer;
    }

    /** Adds tags, as users write them. */
    public synchronized void add(Collection<String> tags) {
        addWithinLimit(tags, added);
        owners.forEach(owner -> owner.add(tags));
    }

    private void addWithinLimit(Collection<String> tags, Set<String> into) {
        for (Iterator<String> each = tags.iterator(); into.size() < mostTags && each.hasNext(); ) {
            into.add(Objects.requireNonNull(each.next(), "A tag must not be null"));
        }
    }

    /**
     * Records that the method read a cached value.
     *
     * @param asOf up to when that value is known to have been valid, if that may be before this load's own stamp
     */
    public synchronized void inherit(String keyId, Collection<String> tagIds, @Nullable Stamp asOf) {
        if (inherited.size() < mostTags) {
            inherited.add(keyId);
        }
        addWithinLimit(tagIds, inherited);
        rememberAge(asOf);
        for (Load owner : owners) {
            owner.inherit(keyId, tagIds, asOf);
        }
    }

    /** Records that the method used something that is in the scope. */
    public void dependOn(Scope scope) {
        if (!scope.varying().isEmpty()) {
            synchronized (this) {
                scoped = scoped.and(scope);
            }
            owners.forEach(owner -> owner.dependOn(scope));
        }
    }

    /** Records that the method used the result of a nested load. */
    public synchronized void inherit(Collected nested) {
        addWithinLimit(TagIds.ofTags(nested.added()), inherited);
        addWithinLimit(nested.inherited(), inherited);
        rememberAge(nested.oldest());
        scoped = scoped.and(nested.scoped());
        owners.forEach(owner -> owner.inherit(nested));
    }

    public synchronized void inherit(Collection<String> tagIds) {
        addWithinLimit(tagIds, inherited);
        owners.forEach(owner -> owner.inherit(tagIds));
    }

    /** Records that the method may have read data as old as the stamp, if there is one. */
    public synchronized void asOf(@Nullable Stamp stamp) {
        rememberAge(stamp);
    }

    /** Adds the reads of this load, and of those that its result may become part of, to a list, which it returns. */
    public List<TagSource.Reads> collectReads(List<TagSource.Reads> into) {
        if (reads != null) {
            into.add(reads);
        }
        if (owners.isEmpty() && parent != null) {
            parent.collectReads(into);
        }
        owners.forEach(owner -> owner.collectReads(into));
        return into;
    }

    private void rememberAge(@Nullable Stamp asOf) {
        if (asOf != null) {
            oldest = oldest == null ? asOf : oldest.min(asOf);
        }
    }

    @Override
    public void spoil() {
        for (Load load = this; load != null; load = load.parent) {
            synchronized (load) {
                load.spoiled = true;
            }
            load.owners.forEach(Load::spoil);
        }
    }

    public boolean isLoading(EntryKey key) {
        return keys.contains(key) || (parent != null && parent.isLoading(key));
    }

    /** Ends the load, and returns what it has collected. */
    public Collected end(@Nullable Throwable error) {
        (error == null ? observation : observation.error(error)).stop();
        return collected();
    }

    public synchronized Collected collected() {
        return new Collected(List.copyOf(added), List.copyOf(inherited), scoped, oldest, spoiled);
    }

    /** The verification of a hit, for which a method is run again. */
    public interface EnclosingVerification {}

    /** The body of a load. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object> {
        T run() throws Throwable;
    }

    /**
     * What a value depends on, beyond its declared tags.
     *
     * @param added tags as users write them
     * @param inherited tag ids
     * @param scoped the scopes of the values that were read
     * @param oldest the stamp of the oldest value that was read, if any
     * @param spoiled whether the value must not be cached
     */
    public record Collected(
            List<String> added,
            List<String> inherited,
            ScopedReads scoped,
            @Nullable Stamp oldest,
            boolean spoiled) {

        public static final Collected NOTHING = new Collected(List.of(), List.of(), ScopedReads.NONE, null, false);

        public Stamp stamp(Stamp own) {
            return oldest == null ? own : own.min(oldest);
        }
    }
}
