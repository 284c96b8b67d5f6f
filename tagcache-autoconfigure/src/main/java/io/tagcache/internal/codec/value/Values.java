package io.tagcache.internal.codec.value;

import io.tagcache.UnstorableValueException;
import io.tagcache.ValueCodec;
import io.tagcache.internal.codec.Refusal;
import io.tagcache.internal.codec.Shapes;
import io.tagcache.internal.codec.UnloadedAssociation;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.support.NullValue;
import org.springframework.core.ResolvableType;

/**
 * Turns values into bytes and back, so that a hit has the type and content that the method returned and no caller can
 * change another's copy. A value for which that cannot hold is refused. Thread-safe.
 *
 * <p>The bytes are a format id, a checksum and the format's own bytes. Null is one byte in every format.
 */
public final class Values {

    private static final int HEADER = 1 + Integer.BYTES;
    private static final byte NULL = '0';
    private static final byte NULL_VALUE = 'N';

    private final AllowList allowList;
    private final Format format;
    private final int edition;
    private final long maxBytes;

    /**
     * Creates the codec of one application.
     *
     * @param custom the application's own format, or null for the default
     * @param loader loads the application's classes
     * @param allowedPackages the packages whose classes the default format may decode, with their subpackages
     * @param maxBytes the size limit of an encoded value
     */
    public Values(@Nullable ValueCodec custom, ClassLoader loader, Collection<String> allowedPackages, long maxBytes) {
        this.allowList = new AllowList(loader, allowedPackages);
        this.format = custom == null ? new ForyFormat(allowList) : new CustomFormat(custom);
        this.maxBytes = maxBytes;
        this.edition = format.edition();
    }

    /** Does now what would make the first encoding slow: the default format takes some 300 ms to load. */
    public void prepare() {
        format.prepare();
    }

    /** Allows a declared type, its type arguments, its sealed subtypes and the types of its fields to be decoded. */
    public void allow(ResolvableType type) {
        allowList.allow(type);
    }

    /** Throws {@link UnstorableValueException} for a value that would change or is too large. */
    public byte[] encode(@Nullable Object value) {
        return encodeToRetain(value).bytes();
    }

    /** Does the same for a value that is to be {@linkplain #retain retained} next. */
    public EncodedValue encodeToRetain(@Nullable Object value) {
        if (value == null || value instanceof NullValue) {
            return new EncodedValue(new byte[] {value == null ? NULL : NULL_VALUE}, null);
        }
        try (Budget budget = new Budget(maxBytes)) {
            UnloadedAssociation.refuseAlone(value);
            EncodedValue encoded = format.encode(value, HEADER, budget);
            byte[] bytes = encoded.bytes();
            ByteBuffer.wrap(bytes).put(format.id()).putInt(checksum(bytes, 0, bytes.length));
            return encoded;
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            Refusal refusal = Refusal.of(e);
            throw new UnstorableValueException("Cannot cache a "
                    + value.getClass().getTypeName() + ": " + refusal.problem() + ". " + refusal.fix() + ".");
        }
    }

    /** Throws {@link UndecodableValueException} for bad bytes, or a class that is unknown, not allowed or changed. */
    public @Nullable Object decode(byte[] bytes, int offset, int length) {
        return decode(bytes, offset, length, null, null);
    }

    private @Nullable Object decode(
            byte[] bytes, int offset, int length, @Nullable Budget budget, @Nullable ShapeChoice choice) {
        if (length == 1 && (bytes[offset] == NULL || bytes[offset] == NULL_VALUE)) {
            return bytes[offset] == NULL ? null : NullValue.INSTANCE;
        }
        if (length < HEADER || bytes[offset] != format.id()) {
            throw new UndecodableValueException("it was written in another format");
        }
        if (ByteBuffer.wrap(bytes).getInt(offset + 1) != checksum(bytes, offset, length)) {
            throw new UndecodableValueException("its bytes are damaged, or from another version of the format");
        }
        try {
            return format.decode(bytes, offset + HEADER, length - HEADER, budget, choice);
        } catch (RuntimeException | LinkageError | StackOverflowError | AssertionError e) {
            // Fory checks some of its input with assert statements.
            throw new UndecodableValueException(Refusal.of(e).problem());
        }
    }

    /**
     * Decodes a value once, for many callers, or fails as {@link #decode} does. If the value cannot be copied or is too
     * large, the prototype keeps the array and decodes it for each caller.
     */
    public Prototype retain(byte[] bytes, int offset, int length) {
        return retain(bytes, offset, length, null);
    }

    /** Does the same, and takes over the {@link EncodedValue#readBack} of these bytes if there is one. */
    public Prototype retain(byte[] bytes, int offset, int length, @Nullable Object readBack) {
        Budget budget = new Budget(maxBytes);
        try (budget) {
            budget.spend(length);
            ShapeChoice choice = new ShapeChoice();
            Object value = readBack != null ? readBack : decode(bytes, offset, length, budget, choice);
            if (value == null) {
                return new CopyPlan.Shared(null, 24);
            }
            return choice.whole
                    ? new Encoded(this, bytes, offset, length, false)
                    : CopyPlan.of(value, new ObjectGraph(value, budget, choice));
        } catch (RuntimeException | StackOverflowError e) {
            if (e instanceof UndecodableValueException undecodable && !budget.isExceeded()) {
                throw undecodable;
            }
            return new Encoded(this, bytes, offset, length, budget.isExceeded());
        }
    }

    /** Returns a deep copy of an object, or the object itself if it is immutable or its fields cannot be copied. */
    public static Object copyOf(Object object) {
        try (Budget budget = new Budget(Long.MAX_VALUE)) {
            ObjectGraph graph = new ObjectGraph(object, budget, new ShapeChoice().byAllFields());
            // The copy of an unloaded association could not be loaded, as the original may be by its toString().
            return graph.unloaded != null
                    ? object
                    : Objects.requireNonNull(CopyPlan.of(object, graph).get());
        } catch (RuntimeException | StackOverflowError e) {
            return object;
        }
    }

    /** Estimates the heap bytes of a string or another scalar. */
    public static long weightOf(Object scalar) {
        return Shapes.of(scalar.getClass()).weight(scalar, 0);
    }

    private int checksum(byte[] bytes, int offset, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, offset + HEADER, length - HEADER);
        return (int) checksum.getValue() ^ edition;
    }

    /** A value that is decoded for each caller. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Encoded(Values values, byte[] bytes, int offset, int length, boolean isOversized)
            implements Prototype {

        @Override
        public @Nullable Object get() {
            return values.decode(bytes, offset, length);
        }

        @Override
        public int weight() {
            return 48 + bytes.length;
        }
    }
}
