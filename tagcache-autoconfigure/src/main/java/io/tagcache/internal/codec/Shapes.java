package io.tagcache.internal.codec;

import io.tagcache.internal.codec.Shape.Kind;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.SpringProxy;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Component;
import org.springframework.util.ClassUtils;

/** Finds the shape of a class, and answers what keys and values both ask of classes and containers. */
public final class Shapes {

    /** The most heap that the work on one key or value may take, in bytes. */
    public static final long HEAP_LIMIT = Runtime.getRuntime().maxMemory() / 3;

    /** Low enough that a value which one thread could encode fits the stack of any other that decodes it. */
    public static final int MAX_DEPTH = 1000;

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            try {
                return find(type);
            } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
                return new RefusedShape("a " + type.getName() + ", whose fields cannot be read");
            }
        }
    };

    private static final ClassValue<Boolean> MANAGED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return Hibernate.isProxy(type)
                    || Hibernate.isEnhanced(type)
                    || SpringProxy.class.isAssignableFrom(type)
                    || AnnotatedElementUtils.hasAnnotation(type, Component.class);
        }
    };

    private Shapes() {}

    /** Returns the shape that goes by all the fields of a class, whatever its serial form. */
    public static Shape of(Class<?> type) {
        return SHAPES.get(type);
    }

    /** Returns the first shape to try for a value. */
    public static Shape preferred(Class<?> type) {
        return SHAPES.get(type).preferred;
    }

    public static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    public static boolean isLeaf(Class<?> type) {
        return type == String.class
                || type == Class.class
                || ClassUtils.isPrimitiveWrapper(type)
                || ClassUtils.isPrimitiveArray(type)
                || Enum.class.isAssignableFrom(type)
                || LeafShape.VALUES.contains(type);
    }

    public static boolean isImmutableLeaf(Class<?> type) {
        return type.isPrimitive() || (isLeaf(type) && !type.isArray());
    }

    /** Returns the public type that stands for a class whose own name depends on the JDK or the platform. */
    public static Class<?> publicType(Class<?> type) {
        if (Charset.class.isAssignableFrom(type)) {
            return Charset.class;
        }
        return type == Path.of("").getClass() ? Path.class : type;
    }

    public static List<Field> fieldsOf(Class<?> type) {
        return Fields.of(type);
    }

    /** Lists the elements of a collection, or the keys and values of a map in turn. */
    public static @Nullable Object[] contents(Object container) {
        requireHeapFor(container);
        return container instanceof Map<?, ?> map
                ? ContainerShape.flatten(map.entrySet())
                : ((Collection<?>) container).toArray();
    }

    /** Whether a set or map promises an order of iteration. */
    public static boolean isOrdered(Object container) {
        Collection<?> keys = container instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) container;
        return keys.spliterator().hasCharacteristics(Spliterator.ORDERED);
    }

    public static @Nullable Comparator<?> comparatorOf(Object container) {
        if (container instanceof SortedMap<?, ?> map) {
            return map.comparator();
        }
        if (container instanceof PriorityQueue<?> queue) {
            return queue.comparator();
        }
        return container instanceof SortedSet<?> set ? set.comparator() : null;
    }

    /** Refuses a container that is too large to be taken apart, before any of it is copied. */
    static <T> T requireHeapFor(T container) {
        long bytes = 0;
        if (container instanceof Collection<?> elements) {
            bytes = (elements instanceof Set ? 48L : 16L) * elements.size();
        } else if (container instanceof Map<?, ?> map) {
            bytes = 48L * map.size();
        } else if (container instanceof Object[] array) {
            bytes = 16L * array.length;
        } else if (container instanceof CharSequence text) {
            bytes = 2L * text.length();
        } else if (container instanceof BitSet bits) {
            bytes = bits.length() / 4;
        }
        if (bytes > HEAP_LIMIT) {
            throw Refusal.tooLargeForHeap();
        }
        return container;
    }

    /** Tests for a supertype by name, as its library may be absent. */
    public static boolean inherits(Class<?> type, String name) {
        return type.getName().equals(name)
                || Arrays.stream(type.getInterfaces()).anyMatch(parent -> inherits(parent, name))
                || (type.getSuperclass() != null && inherits(type.getSuperclass(), name));
    }

    public static boolean hasOwnEquals(Class<?> type) {
        return ClassUtils.getMethod(type, "equals", Object.class).getDeclaringClass() != Object.class;
    }

    /** Whether objects belong to a container or a session, so that Java serialization must not see them. */
    static boolean isManaged(Class<?> type) {
        return MANAGED.get(type);
    }

    /** Whether this is what Java serialization puts in the place of a lazy association that is not loaded. */
    static boolean isDetachedProxy(Class<?> type) {
        return type.getName().startsWith("org.hibernate.proxy.");
    }

    private static Shape find(Class<?> type) throws ReflectiveOperationException {
        if (type == Serialization.Whole.class) {
            return StreamShape.WHOLE;
        }
        if (type == Serialization.Generated.class) {
            return new ReplacedShape(UnaryOperator.identity());
        }
        Shape plain = findPlain(type);
        boolean known = plain.kind == Kind.LEAF || plain.kind == Kind.ARRAY || plain.kind == Kind.JDK;
        if (!known && plain.kind != Kind.VIEW_OR_PROXY && !Proxy.isProxyClass(type) && !isManaged(type)) {
            addPreferred(type, plain);
        }
        return plain;
    }

    /** Puts before the shape with all the fields the one without a cached hash code, and before that the serial form. */
    private static void addPreferred(Class<?> type, Shape plain) throws ReflectiveOperationException {
        plain.readResolve = Serialization.readResolve(type);
        List<Field> state = new ArrayList<>(List.of(plain.fields));
        Field hash = CachedHash.among(state);
        if (hash != null) {
            state.remove(hash);
            Shape withoutHash = findByFields(type, state);
            withoutHash.readResolve = plain.readResolve;
            withoutHash.omittedHash = new CachedHash(plain, hash);
            prefer(withoutHash, plain);
        }
        // Java serialization would copy a constant whose class does not resolve it.
        boolean keepsConstants = plain.preferred.kind == Kind.CONSTANT && plain.readResolve == null;
        Shape serial = keepsConstants ? null : Serialization.shapeOf(type, plain.preferred);
        if (serial != null) {
            prefer(serial, plain);
        } else if (Serializable.class.isAssignableFrom(type)) {
            plain.fallback = withoutTransients(type, plain);
        }
    }

    /** Returns the shape that keeps what Java serialization would, or null if that is everything, or might not be the contents. */
    private static @Nullable Shape withoutTransients(Class<?> type, Shape plain) throws ReflectiveOperationException {
        List<Field> kept = Arrays.stream(plain.fields)
                .filter(field -> !Modifier.isTransient(field.getModifiers()))
                .toList();
        boolean container = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
        if (kept.size() == plain.fields.length || plain.kind != (container ? Kind.SUBCLASS : Kind.BEAN)) {
            return null;
        }
        Shape shape = container ? findByFields(type, kept) : new BeanShape(type, kept);
        shape.readResolve = plain.readResolve;
        shape.immutable = plain.immutable;
        shape.dropsTransients = true;
        return shape;
    }

    private static void prefer(Shape shape, Shape plain) {
        shape.fallback = plain.preferred.kind == Kind.REFUSED ? null : plain.preferred;
        plain.preferred = shape;
    }

    private static Shape findPlain(Class<?> type) throws ReflectiveOperationException {
        if (isLeaf(type)) {
            return new LeafShape(type);
        }
        if (type.isArray()) {
            return new ArrayShape(type.getComponentType());
        }
        if (type == UnloadedAssociation.class) {
            return new UnloadedShape();
        }
        if (Hibernate.isProxy(type)) {
            return new ViewOrProxyShape(Hibernate::unwrap);
        }
        if (Proxy.isProxyClass(type) || SpringProxy.class.isAssignableFrom(type)) {
            return new RefusedShape("a proxy, such as an interface projection, of "
                    + proxied(type).getName());
        }
        if (type.isHidden()) {
            return new RefusedShape(
                    "a lambda from " + type.getNestHost().getName(),
                    "Return its result instead. For a comparator, write a class or an enum");
        }
        return isJdk(type) ? findInJdk(type) : findByFields(type, Fields.of(type));
    }

    private static Class<?> proxied(Class<?> type) {
        Class<?>[] interfaces = type.getInterfaces();
        return Proxy.isProxyClass(type) && interfaces.length > 0 ? interfaces[0] : ClassUtils.getUserClass(type);
    }

    private static Shape findInJdk(Class<?> type) {
        Shape shape = JdkCollections.find(type);
        if (shape == null) {
            shape = JdkValues.find(type);
        }
        if (shape == null && ViewOrProxyShape.isView(type)) {
            shape = new ViewOrProxyShape(ViewOrProxyShape::copyOfView);
        }
        return shape != null ? shape : new RefusedShape("a " + type.getName() + ", which is not plain data");
    }

    private static Shape findByFields(Class<?> type, List<Field> state) throws ReflectiveOperationException {
        if (AnnotatedElementUtils.hasAnnotation(type, Component.class)) {
            return new RefusedShape(
                    "the Spring component " + type.getName(),
                    "Keep data apart from components, and make nested classes static");
        }
        if (type.isRecord()) {
            return new RecordShape(type);
        }
        Class<?> base = type;
        while (!isJdk(base)) {
            base = base.getSuperclass();
        }
        if (hasNoState(base)) {
            return ConstantShape.covers(type, state) ? new ConstantShape(type, state) : new BeanShape(type, state);
        }
        return SubclassShape.covers(base)
                ? new SubclassShape(type, base, state)
                : new RefusedShape("a " + type.getName() + ", whose superclass " + base.getName() + " hides its state");
    }

    /** True of Object, Number and the skeletal collections, whose few fields are caches. */
    private static boolean hasNoState(Class<?> base) {
        return base == Object.class
                || base == Number.class
                || base.getName().matches("java\\.util\\.Abstract[A-Za-z]+");
    }
}
