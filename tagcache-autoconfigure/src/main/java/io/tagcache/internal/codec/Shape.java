package io.tagcache.internal.codec;

import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * How objects of one class are taken apart and put together again.
 *
 * <p>Keys, encoding, decoding and copying all walk an object graph through shapes. So they agree on what an object
 * consists of, and a copy is as faithful as a decoded value because the same code builds both.
 *
 * <p>An object is built in two steps, {@link #create} and {@link #fill}, so that its parts can refer back to it. One
 * that needs all its parts to be created, such as a record, cannot be referred to by them.
 *
 * <p>A class may have several shapes, from {@link Shapes#preferred} through each {@link #fallback} to {@link Shapes#of}.
 * After that may come one without the transient fields. A value is stored with the first that brings its objects back right.
 */
public abstract class Shape {

    /** The families of shapes. */
    public enum Kind {
        ARRAY("ArrayShape"),
        BEAN("BeanShape"),
        CONSTANT("ConstantShape"),
        RECORD("RecordShape"),
        REPLACED("GuavaShape"),
        STREAM("StreamShape"),
        SUBCLASS("SubclassShape"),
        UNLOADED("UnloadedShape"),
        JDK(""),
        LEAF(""),
        REFUSED(""),
        VIEW_OR_PROXY("");

        /** Part of the fingerprints in stored values, so it must never change. It is empty where none is stored. */
        public final String storedName;

        Kind(String storedName) {
            this.storedName = storedName;
        }
    }

    public final Kind kind;

    // Each shape sets these when it is constructed, and they never change afterwards.
    int creationParts = Integer.MAX_VALUE;
    Field[] fields = {};
    boolean immutable;
    boolean needsVerification;
    boolean indexed;

    // Shapes sets these before it publishes the shape.
    Shape preferred = this;
    boolean dropsTransients;

    @Nullable
    Shape fallback;

    @Nullable
    UnaryOperator<Object> readResolve;

    @Nullable
    CachedHash omittedHash;

    Shape(Kind kind) {
        this.kind = kind;
    }

    /** Returns a new array of what the object refers to, with primitives boxed. */
    public abstract @Nullable Object[] parts(Object value);

    /** Creates an object from its first {@link #creationParts} parts. It must not keep the array. */
    public abstract Object create(@Nullable Object[] parts);

    /** How many of the first parts {@link #create} needs: all of them, unless the shape says otherwise. */
    public int creationParts() {
        return creationParts;
    }

    /** Completes a created object. */
    public void fill(Object target, @Nullable Object[] parts) {}

    /** Whether {@link #shallowCopy} gives all that building an object from its parts would, in less time. */
    public boolean hasShallowCopy() {
        return false;
    }

    /** Returns a new object with the same parts. */
    public Object shallowCopy(Object original) {
        throw new UnsupportedOperationException();
    }

    /** Returns what stands for a completed object: itself, or what its class's {@code readResolve} gives. */
    public final Object resolve(Object built) {
        return readResolve == null ? built : readResolve.apply(built);
    }

    /** Whether building an object may give another in its place. */
    public final boolean resolves() {
        return readResolve != null || isSerialForm();
    }

    /** Whether the class's own serialization methods decide what the parts are. */
    public final boolean isSerialForm() {
        return kind == Kind.REPLACED || kind == Kind.STREAM;
    }

    /** The shape to try if this one does not suit a value. */
    public final @Nullable Shape fallback() {
        return fallback;
    }

    /** The field that this shape leaves out, if it leaves one out. */
    public final @Nullable CachedHash omittedHash() {
        return omittedHash;
    }

    /** Whether the object does without any field that this shape leaves out. */
    public final boolean suits(Object value) {
        return omittedHash == null || omittedHash.isRestored(value);
    }

    /** Lists the classes that {@link #create} may instantiate by itself, which must be trusted like those of parts. */
    public List<Class<?>> classesIn(@Nullable Object[] parts) {
        return List.of();
    }

    /** Throws a {@link Refusal} if a serial form has lost something of the original. */
    public void requireRestored(Object original, Object rebuilt) {}

    /** Changes when a field of the class is added, removed, renamed or retyped, and differs between its shapes. */
    public final int fingerprint(Class<?> type) {
        CRC32C layout = new CRC32C();
        layout.update(kind.storedName.getBytes(StandardCharsets.UTF_8));
        for (Field field : fields) {
            String text = field.getName() + ":" + field.getGenericType().getTypeName() + ";";
            layout.update(text.getBytes(StandardCharsets.UTF_8));
        }
        for (Class<?> parent = type.getSuperclass(); parent != null; parent = parent.getSuperclass()) {
            layout.update(parent.getName().getBytes(StandardCharsets.UTF_8));
        }
        return (int) layout.getValue();
    }

    /** The fields that the first parts come from. */
    public Field[] fields() {
        return fields;
    }

    /** Whether an object can never be given other parts. */
    public boolean isImmutable() {
        return immutable;
    }

    /** Whether a rebuilt object may differ from the original, so that it must pass {@link #verify}. */
    public boolean needsVerification() {
        return needsVerification;
    }

    /** Whether parts are placed by their hash code or order, which is only known once they are complete. */
    public boolean isIndexed() {
        return indexed;
    }

    /** Throws a {@link Refusal} unless the built object stands for these parts. */
    public void verify(Object built, @Nullable Object[] parts) {}

    /** Whether this is a read-only wrapper that makes the container immutable, if nothing else refers to that. */
    public boolean seals(Shape shape, Object wrapped) {
        return false;
    }

    /** Throws a {@link Refusal} if objects of this class are not data. */
    public void requireData() {}

    /** Estimates the heap bytes of an object, without those of its parts. */
    public long weight(Object value, int parts) {
        return 16 + 8L * parts;
    }
}
