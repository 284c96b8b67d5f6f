package io.tagcache.internal.codec;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compares two object graphs by content, since equals may be missing or leave fields out. Which of the JDK's lists,
 * sets or maps holds the content does not count. A promised order does.
 */
public final class ContentComparison {

    private final String cause;
    private final String fix;

    /** The pairs that are taken to be the same while their parts are compared, which is what ends a cycle. */
    private final IdentityHashMap<Object, Object> assumed = new IdentityHashMap<>(4);

    /** The keys of {@link #assumed} in the order of their addition, so that a failed match can be undone. */
    private final List<Object> trail = new ArrayList<>();

    /** The way from the root to the difference that is being thrown. It has no text from the values. */
    private final Deque<String> path = new ArrayDeque<>(0);

    private boolean serialStateOnly;

    /** Whether either graph holds entities, whose lazy associations and sets vary between equal results. */
    private boolean entities;

    /** {@code cause} follows "a value", and says who changed it. */
    public ContentComparison(String cause, String fix) {
        this.cause = cause;
        this.fix = fix;
    }

    /**
     * Returns the path of the first field in which two decoded values differ, such as {@code .items[2].price}, or null if
     * none does. The path is empty if they differ as a whole. It gives no map key, since keys are data too.
     */
    public static @Nullable String firstDifference(@Nullable Object one, @Nullable Object other) {
        ContentComparison comparison = new ContentComparison("that differs", "");
        comparison.entities = Entities.in(one) != Entities.NONE || Entities.in(other) != Entities.NONE;
        try {
            comparison.require(one, other);
            return null;
        } catch (Refusal difference) {
            return String.join("", comparison.path);
        }
    }

    /** Leaves out transient fields, and leaves a class that has a serial form of its own to its equals. */
    ContentComparison ofSerialState() {
        serialStateOnly = true;
        return this;
    }

    /** Throws unless a set or map finds each of its own keys. */
    static void requireFindable(Object container) {
        Object keys = container instanceof Map<?, ?> map ? map.keySet() : container;

        // Searching a queue for each of its elements would take quadratic time, and a queue has no table to be wrong.
        if (keys instanceof Collection<?> all
                && !(all instanceof Queue)
                && !all.containsAll(Arrays.asList(all.toArray()))) {
            throw new Refusal(
                    "a " + container.getClass().getName() + " that does not find its keys once it is rebuilt",
                    "Use a HashSet or HashMap, or keys whose hash code depends only on their own data");
        }
    }

    public void require(@Nullable Object expected, @Nullable Object actual) {
        if (expected == actual) {
            return;
        }
        if (expected == null || actual == null) {
            throw difference();
        }
        Shape shape = Shapes.of(expected.getClass());
        if (shape instanceof LeafShape) {
            requireThat(Objects.deepEquals(expected, actual));
        } else if (entities && Hibernate.isProxy(expected.getClass()) != Hibernate.isProxy(actual.getClass())) {
            // One holds an association that is not loaded, so there is nothing to compare with.
            return;
        } else if (assumed.put(expected, actual) != actual) {
            trail.add(expected);
            requireObject(shape, expected, actual);
        }
    }

    void requireParts(Shape shape, @Nullable Object[] expected, @Nullable Object[] actual) {
        requireThat(expected.length == actual.length);
        // The parts of the JDK's own classes, such as the content of an Optional, have no names.
        requireParts(shape, expected, actual, i -> i < shape.fields().length ? "." + shape.fields()[i].getName() : "");
    }

    private void requireElements(Shape shape, @Nullable Object[] expected, @Nullable Object[] actual) {
        requireSameSize(expected, actual);
        requireParts(shape, expected, actual, i -> "[" + i + "]");
    }

    private void requireParts(
            Shape shape, @Nullable Object[] expected, @Nullable Object[] actual, IntFunction<String> steps) {
        for (int i = 0; i < expected.length; i++) {
            if (!isCompared(shape, i)) {
                continue;
            }
            try {
                require(expected[i], actual[i]);
            } catch (Refusal refusal) {
                path.addFirst(steps.apply(i));
                throw refusal.in(shape, i);
            }
        }
    }

    private void requireSameSize(@Nullable Object[] expected, @Nullable Object[] actual) {
        if (expected.length != actual.length) {
            path.addFirst(".size()");
            throw difference();
        }
    }

    private void requireAt(String step, @Nullable Object expected, @Nullable Object actual) {
        try {
            require(expected, actual);
        } catch (Refusal refusal) {
            path.addFirst(step);
            throw refusal;
        }
    }

    private void requireObject(Shape shape, Object expected, Object actual) {
        boolean sameClass = expected.getClass() == actual.getClass();
        boolean jdk = Shapes.isJdk(expected.getClass()) && Shapes.isJdk(actual.getClass());
        boolean ownForm = shape.preferred.resolves() || shape instanceof RefusedShape;
        if (serialStateOnly && ownForm) {
            Serialization.requireAlike(expected, actual);
        } else if (expected instanceof Set || expected instanceof Map) {
            requireThat(
                    sameClass || (jdk && (expected instanceof Set ? actual instanceof Set : actual instanceof Map)));
            requireTable(expected, actual);
            if (shape instanceof SubclassShape) {
                int own = shape.fields().length;
                requireParts(shape, Arrays.copyOf(shape.parts(expected), own), Arrays.copyOf(shape.parts(actual), own));
            }
        } else if ((jdk || (sameClass && shape.preferred.kind == Shape.Kind.REPLACED))
                && expected instanceof Collection<?> one
                && actual instanceof Collection<?> other) {
            requireThat(!(other instanceof Set));
            requireElements(shape, one.toArray(), other.toArray());
        } else if (sameClass && expected instanceof Object[] one) {
            requireElements(shape, one, (Object[]) actual);
        } else if (shape instanceof RefusedShape) {
            requireThat(sameClass && (!Shapes.hasOwnEquals(expected.getClass()) || expected.equals(actual)));
        } else {
            requireThat(sameClass);
            requireParts(shape, shape.parts(expected), shape.parts(actual));
        }
    }

    private void requireTable(Object expected, Object actual) {
        @Nullable Object[] wanted = Shapes.contents(expected);
        @Nullable Object[] found = Shapes.contents(actual);
        requireSameSize(wanted, found);
        requireFindable(actual);
        int step = expected instanceof Map ? 2 : 1;
        String keyStep = step == 2 ? ".keySet()[*]" : "[*]";
        // Hibernate's sets are stored in the order that they happened to have.
        if (Shapes.isOrdered(expected) && !(entities && step == 1)) {
            for (int i = 0; i < wanted.length; i++) {
                requireAt(i % step == 0 ? keyStep : "[*]", wanted[i], found[i]);
            }
            return;
        }
        // One level less keeps lazy associations out of the digest.
        int depth = entities ? 1 : 2;
        Map<Integer, List<Integer>> candidates = new HashMap<>();
        for (int i = 0; i < found.length; i += step) {
            candidates
                    .computeIfAbsent(digest(found[i], depth), digest -> new ArrayList<>(1))
                    .add(i);
        }
        for (int i = 0; i < wanted.length; i += step) {
            int match = take(keyStep, wanted[i], candidates.getOrDefault(digest(wanted[i], depth), List.of()), found);
            if (step == 2) {
                requireAt("[*]", wanted[i + 1], found[match + 1]);
            }
        }
    }

    /** Finds the candidate that has the same content as the key, removes it and returns its index. */
    private int take(String step, @Nullable Object key, List<Integer> candidates, @Nullable Object[] found) {
        Refusal last = null;
        for (int i = candidates.size() - 1; i >= 0; i--) {
            int mark = trail.size();
            try {
                require(key, found[candidates.get(i)]);
                return candidates.remove(i);
            } catch (Refusal refusal) {
                // A wrong candidate must leave no assumptions behind.
                while (trail.size() > mark) {
                    assumed.remove(trail.remove(trail.size() - 1));
                }
                path.clear();
                last = refusal;
            }
        }
        path.addFirst(step);
        throw last != null ? last : difference();
    }

    /** Returns a hash code of the content, because a key's own hash code may depend on its identity. */
    private int digest(@Nullable Object value, int depth) {
        if (value == null) {
            return 0;
        }
        Shape shape = Shapes.of(value.getClass());
        if (shape instanceof LeafShape) {
            return Arrays.deepHashCode(new Object[] {value});
        }
        if (depth == 0 || shape instanceof RefusedShape || (serialStateOnly && shape.preferred.resolves())) {
            return 0;
        }
        int digest = 0;
        boolean container = value instanceof Collection || value instanceof Map;
        @Nullable Object[] parts = container ? Shapes.contents(value) : shape.parts(value);
        for (int i = 0; i < parts.length; i++) {
            if (container || isCompared(shape, i)) {
                digest = (container ? digest : 31 * digest) + digest(parts[i], depth - 1);
            }
        }
        return digest;
    }

    private boolean isCompared(Shape shape, int part) {
        return !serialStateOnly
                || part >= shape.fields.length
                || !Modifier.isTransient(shape.fields[part].getModifiers());
    }

    private void requireThat(boolean same) {
        if (!same) {
            throw difference();
        }
    }

    private Refusal difference() {
        return new Refusal("a value " + cause, fix);
    }
}
