package io.tagcache.internal.codec;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fields that make up the state of a class, read and written all at once through one method handle each. */
final class Fields {

    private static final MethodType TRANSFER = MethodType.methodType(void.class, Object.class, Object[].class);
    private static final MethodType COPY = MethodType.methodType(void.class, Object.class, Object.class);
    private static final Set<String> CACHED_VIEWS = Set.of("keySet", "entrySet", "values");

    final Field[] all;
    private final MethodHandle reader;
    private final MethodHandle writer;

    final int weight;

    Fields(Class<?> type, List<Field> fields) throws ReflectiveOperationException {
        this.all = fields.toArray(Field[]::new);
        List<MethodHandle> reads = new ArrayList<>();
        List<MethodHandle> writes = new ArrayList<>();

        for (int i = 0; i < all.length; i++) {
            all[i].setAccessible(true);
            reads.add(read(all[i], i));
            if (!type.isRecord()) {
                writes.add(write(all[i], i));
            }
        }
        this.reader = inSequence(reads, TRANSFER);
        this.writer = inSequence(writes, TRANSFER);

        this.weight = 16
                + Arrays.stream(all).mapToInt(field -> width(field.getType())).sum();
    }

    /** Lists the state of a class, transient fields included, in an order that is the same on every JVM. */
    static List<Field> of(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> owner = type; owner != null && !Shapes.isJdk(owner); owner = owner.getSuperclass()) {
            Arrays.stream(owner.getDeclaredFields())
                    .filter(field -> isState(type, field))
                    .sorted(Comparator.comparing(Field::getName))
                    .forEach(fields::add);
        }
        if (type.isRecord()) {
            List<String> order = Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getName)
                    .toList();
            fields.sort(Comparator.comparingInt(field -> order.indexOf(field.getName())));
        }
        return fields;
    }

    static int width(Class<?> type) {
        if (type == long.class || type == double.class) {
            return 8;
        }
        if (type == byte.class || type == boolean.class) {
            return 1;
        }
        return type == char.class || type == short.class ? 2 : 4;
    }

    private static boolean isState(Class<?> type, Field field) {
        return !Modifier.isStatic(field.getModifiers())
                && !Hibernate.isBookkeeping(field)
                && !isCachedView(type, field);
    }

    /** A view that a map has cached is left out, since it would still show the original. */
    private static boolean isCachedView(Class<?> type, Field field) {
        return Modifier.isTransient(field.getModifiers())
                && !Modifier.isFinal(field.getModifiers())
                && Map.class.isAssignableFrom(type)
                && Collection.class.isAssignableFrom(field.getType())
                && CACHED_VIEWS.contains(field.getName());
    }

    private static MethodHandle read(Field field, int index) throws IllegalAccessException {
        MethodHandle get = MethodHandles.lookup().unreflectGetter(field).asType(MethodType.genericMethodType(1));
        MethodHandle store = MethodHandles.insertArguments(MethodHandles.arrayElementSetter(Object[].class), 1, index);
        return MethodHandles.permuteArguments(MethodHandles.filterArguments(store, 1, get), TRANSFER, 1, 0);
    }

    private static MethodHandle write(Field field, int index) throws IllegalAccessException {
        MethodHandle set =
                MethodHandles.lookup().unreflectSetter(field).asType(TRANSFER.changeParameterType(1, Object.class));
        MethodHandle load = MethodHandles.insertArguments(MethodHandles.arrayElementGetter(Object[].class), 1, index);
        return MethodHandles.filterArguments(set, 1, load);
    }

    /** Returns a handle that takes two objects, and sets the fields of the first to those of the second. */
    MethodHandle copier() throws IllegalAccessException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        List<MethodHandle> steps = new ArrayList<>();
        for (Field field : all) {
            steps.add(MethodHandles.filterArguments(lookup.unreflectSetter(field), 1, lookup.unreflectGetter(field))
                    .asType(COPY));
        }
        return inSequence(steps, COPY);
    }

    /**
     * Returns a handle that takes an object and its parts. For each field it gives the visitor whether the field is
     * primitive, its value and the part in its place.
     */
    MethodHandle pairedWithParts(MethodHandle visitor) throws IllegalAccessException {
        List<MethodHandle> steps = new ArrayList<>();
        for (int i = 0; i < all.length; i++) {
            steps.add(MethodHandles.filterArguments(
                    MethodHandles.insertArguments(visitor, 0, all[i].getType().isPrimitive()),
                    0,
                    MethodHandles.lookup().unreflectGetter(all[i]).asType(MethodType.genericMethodType(1)),
                    MethodHandles.insertArguments(MethodHandles.arrayElementGetter(Object[].class), 1, i)));
        }
        return inSequence(steps, TRANSFER);
    }

    /** Joins as a balanced tree, which stays shallow enough for the JIT to inline. */
    private static MethodHandle inSequence(List<MethodHandle> steps, MethodType type) {
        if (steps.size() <= 1) {
            return steps.isEmpty() ? MethodHandles.empty(type) : steps.get(0);
        }
        int half = steps.size() / 2;
        return MethodHandles.foldArguments(
                inSequence(steps.subList(half, steps.size()), type), inSequence(steps.subList(0, half), type));
    }

    /** Returns the fields' values, followed by {@code spare} empty places. */
    @Nullable
    Object[] read(Object source, int spare) {
        @Nullable Object[] parts = new Object[all.length + spare];
        transfer(reader, source, parts);
        return parts;
    }

    void write(Object target, @Nullable Object[] parts) {
        transfer(writer, target, parts);
    }

    private static void transfer(MethodHandle handle, Object object, @Nullable Object[] parts) {
        try {
            handle.invokeExact(object, parts);
        } catch (Throwable e) {
            throw Refusal.of(e);
        }
    }
}
