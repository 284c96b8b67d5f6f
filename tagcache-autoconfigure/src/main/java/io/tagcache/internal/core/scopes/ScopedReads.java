package io.tagcache.internal.core.scopes;

import io.tagcache.internal.store.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The parts of callers' scopes that a load has read entries under. Its result depends on them, so it may be stored only
 * under a key that has them too. Immutable, with one read for each name.
 */
public record ScopedReads(List<Read> reads) {

    public static final ScopedReads NONE = new ScopedReads(List.of());

    /** A part, and the method or cache whose key had it. */
    record Read(Scope.Part part, String reader) {}

    public ScopedReads and(Scope scope) {
        ScopedReads all = this;
        for (int i = 0; i < scope.varying().size(); i++) {
            all = all.and(new Read(scope.varying().get(i), scope.reader()));
        }
        return all;
    }

    public ScopedReads and(ScopedReads others) {
        ScopedReads all = this;
        for (Read read : others.reads) {
            all = all.and(read);
        }
        return all;
    }

    private ScopedReads and(Read read) {
        String name = read.part.name();
        List<Read> more = new ArrayList<>(reads.size() + 1);
        Read added = read;
        for (Read known : reads) {
            if (known.part.equals(read.part)) {
                return this;
            } else if (known.part.name().equals(name)) {
                added = new Read(Scope.Part.unknown(name, "had several values"), read.reader);
            } else {
                more.add(known);
            }
        }
        more.add(added);
        return new ScopedReads(more);
    }

    /**
     * Adds to a scope the parts whose values it has under other names, as when a tag and a {@code CacheScope} both give the
     * tenant. Equal values may be chance, such as user 1 of tenant 1, so the scope is not enough as it is.
     *
     * @param adopt makes the part of that name part of the method's later keys, and says whether it could
     */
    public Scope widen(Scope scope, Predicate<String> adopt) {
        Scope wider = scope;
        for (Read read : reads) {
            Scope.Part part = read.part;
            if (scope.find(part.name()) == null
                    && scope.varying().stream().anyMatch(own -> Objects.equals(own.value(), part.value()))
                    && adopt.test(part.name())) {
                wider = wider.with(part);
            }
        }
        return wider;
    }

    /** Returns why the result may not be given to all callers in the scope, with the fix, or null if it may. */
    public @Nullable String problemIn(Scope scope) {
        for (Read read : reads) {
            String name = read.part.name();
            Scope.Part own = scope.find(name);
            if (!read.part.equals(own)) {
                return "It read " + read.reader + ", whose entries depend on " + name
                        + (own == null
                                ? ", and its own key does not. Give it the same CacheScope, or that expression in its"
                                        + " key or in a tag."
                                : ", while that had another value than for its caller. Change it before the call, and"
                                        + " carry it over to other threads.")
                        + " If those entries are the same for everyone, give them scoped = false.";
            }
        }
        return null;
    }
}
