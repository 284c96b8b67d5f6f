package io.tagcache.internal.codec;

import io.tagcache.internal.codec.Shape.Kind;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;

/** What a cached value holds of JPA entities. In a hit they are detached, which some callers could notice. */
public enum Entities {
    NONE,

    /** Entities whose associations are all loaded. */
    LOADED,

    /** A lazy association that is not loaded. */
    UNLOADED;

    private static final String ANNOTATION = "jakarta.persistence.Entity";
    private static final boolean JPA = ClassUtils.isPresent(ANNOTATION, Entities.class.getClassLoader());

    private static final ClassValue<Entities> OF_CLASS = new ClassValue<>() {
        @Override
        protected Entities computeValue(Class<?> type) {
            if (Hibernate.isProxy(type)) {
                // Those that were loaded have been replaced by plain objects.
                return UNLOADED;
            }
            return MergedAnnotations.from(type, SearchStrategy.SUPERCLASS).isPresent(ANNOTATION) ? LOADED : NONE;
        }
    };

    public static boolean isEntity(Class<?> type) {
        return JPA && OF_CLASS.get(type) != NONE;
    }

    /** Looks through a decoded value. */
    public static Entities in(@Nullable Object value) {
        if (!JPA || value == null) {
            return NONE;
        }
        Entities found = NONE;
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> waiting = new ArrayDeque<>();
        for (Object next = value; next != null; next = waiting.poll()) {
            Entities own = OF_CLASS.get(next.getClass());
            if (own == UNLOADED) {
                return own;
            }
            found = own == LOADED ? own : found;
            for (Object part : partsOf(next)) {
                if (part != null && Shapes.of(part.getClass()).kind != Kind.LEAF && seen.add(part)) {
                    waiting.add(part);
                }
            }
        }
        return found;
    }

    private static @Nullable Object[] partsOf(Object object) {
        Shape shape = Shapes.of(object.getClass());
        try {
            return shape.kind == Kind.LEAF ? new Object[0] : shape.parts(object);
        } catch (Refusal opaque) {
            return new Object[0];
        }
    }
}
