package io.tagcache.internal.core.scopes;

import io.tagcache.internal.store.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parts of callers' scopes that a load has read under. Its result depends on them, so it may be stored only under a
 * key that has them too. Immutable, with a few reads for each name at most.
 */
public record ScopedReads(List<Read> reads) {

    public static final ScopedReads NONE = new ScopedReads(List.of());

    /**
     * The scope of a method that has chosen a schema, a route or the like by something that its key lacks. For another caller
     * it may choose nothing, which leaves no trace. So no two of its calls are in one scope, and none is cached.
     */
    static final ScopeSource HIDDEN = new ScopeSource("what it chooses its connection's settings by", UUID::randomUUID);

    /** A method may read under several values that all name its caller's tenant, as those of two schemas do. */
    private static final int MOST_TEXTS_OF_NAME = 16;

    /**
     * One read.
     *
     * @param part what it depended on
     * @param reader the method or cache whose key had the part, or null if the load itself read under it
     * @param text the part's value in lower case, if another part may account for it
     * @param chosen whether the load gave the part that value, and did not just find it so
     */
    public record Read(
            Scope.Part part,
            @Nullable String reader,
            @Nullable String text,
            boolean chosen) {

        private boolean isCoveredBy(Scope scope) {
            return part.equals(scope.find(part.name()))
                    || (text != null && scope.varying().stream().anyMatch(own -> names(text, own.value())));
        }

        /** The schema {@code tenant_12} names tenant 12, and not tenant 1. */
        private static boolean names(String text, @Nullable Object value) {
            String name = value == null ? "" : value.toString().toLowerCase(Locale.ROOT);
            return !name.isEmpty()
                    && Pattern.compile("(?!(?<=\\d)\\d)" + Pattern.quote(name) + "(?!(?<=\\d)\\d)")
                            .matcher(text)
                            .find();
        }
    }

    /** Returns the read of a load that has itself looked at its caller. */
    public static ScopedReads direct(Scope.Part part, @Nullable String text, boolean chosen) {
        return new ScopedReads(
                List.of(new Read(part, null, text == null ? null : text.toLowerCase(Locale.ROOT), chosen)));
    }

    public ScopedReads and(Scope scope) {
        ScopedReads all = this;
        for (int i = 0; i < scope.varying().size(); i++) {
            all = all.and(new Read(scope.varying().get(i), scope.reader(), null, false));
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
        int named = 0;
        for (Read known : reads) {
            if (known.part.equals(read.part)
                    && (known.text == null || read.text != null)
                    && (known.chosen || !read.chosen)) {
                return this;
            }
            named += known.part.name().equals(name) ? 1 : 0;
        }
        List<Read> more = new ArrayList<>(reads);
        if (named < MOST_TEXTS_OF_NAME) {
            more.add(read);
        } else {
            more.removeIf(known -> known.part.name().equals(name));
            more.add(new Read(Scope.Part.unknown(name, "had several values"), read.reader, null, read.chosen));
        }
        return new ScopedReads(more);
    }

    /** Drops the reads that {@code scoped = false} speaks for: the load's own, and those under the scopes of these names. */
    ScopedReads withoutNoticed(Predicate<String> noticed) {
        return new ScopedReads(reads.stream()
                .filter(read -> read.reader != null && !noticed.test(read.part.name()))
                .toList());
    }

    /**
     * Adds to a scope the parts that a method may adopt. One kind is the user. The other has a value that the scope has
     * under another name, as when a tag and a {@code CacheScope} both give the tenant. Equal values may be chance, such as
     * user 1 of tenant 1, so the scope is not enough as it is. A method that chose what no part accounts for adopts
     * {@link #HIDDEN}.
     *
     * @param offered says whether any method that reads under the part of that name adopts it
     * @param adopt makes the part of that name part of the method's later keys, and says whether it could
     */
    Scope widen(Scope scope, Predicate<String> offered, Predicate<String> adopt) {
        Scope wider = scope;
        for (Read read : reads) {
            Scope.Part part = read.part;
            if (wider.find(part.name()) == null
                    && (offered.test(part.name())
                            || scope.varying().stream().anyMatch(own -> Objects.equals(own.value(), part.value())))
                    && adopt.test(part.name())) {
                wider = wider.with(part);
            }
        }
        for (Read read : reads) {
            if (read.chosen && !read.isCoveredBy(wider)) {
                var unused = adopt.test(HIDDEN.name());
            }
        }
        return wider;
    }

    /** Returns why the result may not be given to all callers in the scope, with the fix, or null if it may. */
    public @Nullable String problemIn(Scope scope) {
        for (Read read : reads) {
            if (!read.isCoveredBy(scope)) {
                return problem(read, scope.find(read.part.name()) == null);
            }
        }
        return scope.find(HIDDEN.name()) == null
                ? null
                : "It calls a cached method that chooses its connection's settings by something that its key lacks."
                        + " Declare a CacheScope that gives that.";
    }

    private static String problem(Read read, boolean keyLacksIt) {
        String name = read.part.name();
        String changed = ", while that had another value than for its caller. Change it before the call, and carry it"
                + " over to other threads.";
        if (read.reader == null) {
            return "It read under " + name
                    + (keyLacksIt ? ", which its key lacks. Declare a CacheScope that gives that value." : changed)
                    + " If the result is the same for everyone, give it scoped = false.";
        }
        return "It read " + read.reader + ", whose entries depend on " + name
                + (keyLacksIt
                        ? ", and its own key does not. Give it the same CacheScope, or that expression in its key or in"
                                + " a tag."
                        : changed)
                + " If those entries are the same for everyone, give them scoped = false.";
    }
}
