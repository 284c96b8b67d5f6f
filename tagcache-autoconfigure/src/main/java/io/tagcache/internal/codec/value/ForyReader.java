package io.tagcache.internal.codec.value;

import io.tagcache.internal.codec.Refusal;
import io.tagcache.internal.codec.Serialization;
import io.tagcache.internal.codec.Shape;
import io.tagcache.internal.codec.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.fory.Fory;
import org.apache.fory.context.ReadContext;
import org.apache.fory.memory.MemoryBuffer;
import org.apache.fory.serializer.Serializer;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link ForyWriter} wrote. */
final class ForyReader {

    private final ForyTypes types;
    private final ReadContext context;

    private int partsLeft;
    private @Nullable Budget budget;
    private @Nullable ShapeChoice choice;
    private @Nullable List<SerialObject> serialObjects;

    ForyReader(ForyTypes types) {
        this.types = types;
        this.context = types.fory.getReadContext();
    }

    /** Returns what was just written, or throws a {@link Refusal} if it cannot be built or its serial forms have lost something. */
    Object readBack(byte[] bytes, int offset, List<SerialObject> written) {
        List<SerialObject> rebuilt = new ArrayList<>();
        serialObjects = rebuilt;
        Object value;
        try {
            value = read(bytes, offset, bytes.length - offset, null, null);
        } finally {
            serialObjects = null;
        }
        for (int i = 0; i < written.size(); i++) {
            Shape shape = written.get(i).shape();
            try {
                shape.requireRestored(written.get(i).object(), rebuilt.get(i).object());
            } catch (RuntimeException e) {
                throw Refusal.of(e).within(shape);
            }
        }
        return value;
    }

    Object read(byte[] bytes, int offset, int length, @Nullable Budget budget, @Nullable ShapeChoice choice) {
        this.budget = budget;
        this.choice = choice;
        this.partsLeft = length;
        MemoryBuffer buffer = MemoryBuffer.fromByteArray(bytes, offset, length);
        types.beginValue();
        context.prepare(buffer, null, false);
        try {
            GraphAssembler assembler = new GraphAssembler(buffer.readBoolean(), true);
            Object value = Objects.requireNonNull(readObject(assembler, 0));
            assembler.finish();
            return value;
        } finally {
            context.reset();
        }
    }

    private @Nullable Object readObject(GraphAssembler assembler, int depth) {
        int id = context.tryPreserveRefId();
        if (id < Fory.NOT_NULL_VALUE_FLAG) {
            return context.getReadRef();
        }
        // Fory does not ask the allow-list about classes that it knows by number, so every class is looked up here.
        Class<?> found = context.getTypeResolver().readTypeInfo(context).getType();
        if (found == String.class && id == Fory.NOT_NULL_VALUE_FLAG) {
            return context.readString();
        }
        ForyTypes.Type type = types.toRead(found);
        if (type.serializer == null) {
            return readParts(type, id, assembler, depth);
        }
        Object leaf = readLeaf(type.serializer, found);
        context.setReadRef(id, leaf);
        return leaf;
    }

    private Object readLeaf(Serializer<Object> serializer, Class<?> type) {
        try {
            return serializer.read(context);
        } catch (RuntimeException e) {
            throw Enum.class.isAssignableFrom(type)
                    ? new Refusal("a constant that " + type.getName() + " no longer has", Refusal.USE_PLAIN_DATA)
                    : e;
        }
    }

    private Object readParts(ForyTypes.Type preferred, int id, GraphAssembler assembler, int depth) {
        Budget.requireDepth(depth);
        if (types.isFingerprintDue(preferred)) {
            preferred.inValue = withFingerprint(preferred, context.readInt32());
        }
        ForyTypes.Type type = preferred.inValue;
        // A part takes at least a byte. The check keeps false counts from allocating huge arrays, at any depth.
        int count = Objects.checkIndex(context.readVarUInt32(), partsLeft + 1);
        partsLeft -= count;
        if (budget != null) {
            budget.spend(Budget.BYTES_PER_PART * count);
        }
        @Nullable Object[] parts = new Object[count];
        int creationParts = Math.min(type.shape.creationParts(), count);
        readRange(type, parts, 0, creationParts, assembler, depth);
        Shape shape = type.shape;
        try {
            Object built = shape.isSerialForm() ? createFromSerialForm(shape, parts) : shape.create(parts);
            context.setReadRef(id, built);
            readRange(type, parts, creationParts, count, assembler, depth);
            assembler.fill(shape, built, parts);
            Object resolved = shape.resolve(built);
            if (resolved != built) {
                context.setReadRef(id, resolved);
            }
            return resolved;
        } catch (RuntimeException e) {
            throw Refusal.of(e).within(shape);
        }
    }

    private ForyTypes.Type withFingerprint(ForyTypes.Type preferred, int fingerprint) {
        for (ForyTypes.Type type = preferred; type != null; type = type.fallback) {
            if (type.fingerprint == fingerprint) {
                return type;
            } else if (choice != null) {
                choice.reject(type.shape);
            }
        }
        throw Refusal.changed(preferred.info.getType());
    }

    private Object createFromSerialForm(Shape shape, @Nullable Object[] parts) {
        shape.classesIn(parts).forEach(types.allowList::requireInStream);
        Object built = shape.create(parts);
        if (serialObjects != null) {
            serialObjects.add(new SerialObject(shape, built));
        }
        if (choice != null && shape == Shapes.of(Serialization.Whole.class)) {
            choice.whole = true;
        }
        return built;
    }

    private void readRange(
            ForyTypes.Type type, @Nullable Object[] parts, int from, int to, GraphAssembler assembler, int depth) {
        int i = from;
        try {
            for (; i < to; i++) {
                Serializer<Object> primitive = i < type.primitives.length ? type.primitives[i] : null;
                parts[i] = primitive != null ? primitive.read(context) : readObject(assembler, depth + 1);
            }
        } catch (RuntimeException e) {
            throw Refusal.of(e).in(type.shape, i);
        }
    }
}
